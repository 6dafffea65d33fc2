// Compiles the legs of genome alignment for a GPU.
#include "backend/cuda/cuda_backend.cuh"
#include "wga/backend_leg_aligner.hpp"

namespace warpwheel::detail {

template std::shared_ptr<wga::LegAligner> make_leg_aligner(CudaBackend& backend);

}  // namespace warpwheel::detail
