#include "support/shuffled_backend.hpp"
#include "wga/backend_leg_aligner.hpp"

namespace warpwheel::detail {

template std::shared_ptr<wga::LegAligner> make_leg_aligner(ShuffledBackend& backend);

}  // namespace warpwheel::detail
