// Compiles the legs of genome alignment for the CPU.
#include "backend/cpu_backend.hpp"
#include "wga/backend_leg_aligner.hpp"

namespace warpwheel::detail {

template std::shared_ptr<wga::LegAligner> make_leg_aligner(CpuBackend<>& backend);

}  // namespace warpwheel::detail
