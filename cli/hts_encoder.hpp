// BAM and CRAM, through htslib.
#pragma once

#include "warpwheel/align.hpp"

namespace warpwheel::cli {

/// CRAM holds its bases itself, so that it reads without the reference. `name` goes into errors.
std::unique_ptr<SamEncoder> make_hts_encoder(int descriptor, unsigned threads, bool is_cram,
                                             const std::string& name);

}  // namespace warpwheel::cli
