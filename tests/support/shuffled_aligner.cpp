#include "align/backend_aligner.hpp"
#include "support/shuffled_backend.hpp"

namespace warpwheel::detail {

template std::shared_ptr<ReadAligner> make_aligner(ShuffledBackend& backend);

}  // namespace warpwheel::detail
