#include "fm/backend_searcher.hpp"
#include "support/shuffled_backend.hpp"

namespace warpwheel::detail {

template std::shared_ptr<Searcher> make_searcher(ShuffledBackend& backend);

}  // namespace warpwheel::detail
