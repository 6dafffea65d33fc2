// A back end with its storage, behind an interface that needs no CUDA to call.
#pragma once

#include <memory>
#include <utility>

#include "backend/monitor.hpp"
#include "bwt/forward_request.hpp"
#include "bwt/inverse_request.hpp"
#include "bwt/set_request.hpp"
#include "induce/inducer.hpp"
#include "match/match_request.hpp"
#include "segsort/tuning.hpp"
#include "suffix/check_findings.hpp"
#include "warpwheel/sorter.hpp"

namespace warpwheel::detail {

class BatchDeflater;
class ReadAligner;
class Searcher;
namespace wga {
class LegAligner;
}

/// An Engine's calls take arguments that have been checked, and texts that are not empty.
class Engine {
 public:
  virtual ~Engine() = default;
  /// Returns the primary index, if the transform is wanted.
  virtual u64 forward(const ForwardRequest& request, Monitor& monitor) = 0;
  /// Returns false, and writes nothing, if no text has this transform.
  virtual bool inverse(const InverseRequest& request, Monitor& monitor) = 0;
  /// Leaves the primary indexes of empty blocks alone.
  virtual void forward_blocks(const BlocksRequest& request, Span<u64> primaries,
                              Monitor& monitor) = 0;
  /// Returns an empty range, or a range of blocks of which one is not a BWT.
  virtual std::pair<size_t, size_t> inverse_blocks(const BlocksRequest& request,
                                                   Span<const u64> primaries, Monitor& monitor) = 0;
  virtual void forward_set(const SetRequest& request, Monitor& monitor) = 0;
  virtual void match(const MatchRequest& request, SortedMatches& sorted, Monitor& monitor) = 0;
  virtual CheckFindings check(Span<const u8> text, ConstIndexSpan positions, Monitor& monitor) = 0;
  /// The searcher or aligner is made on first use. It takes over the storage, so the engine can
  /// then do nothing else.
  virtual Searcher& searcher() = 0;
  virtual ReadAligner& aligner() = 0;
  /// The deflater uses what the aligner leaves of the storage, between the aligner's calls. It is
  /// null on the CPU, where a Deflater is faster, and if too little storage is left.
  virtual BatchDeflater* deflater() = 0;
  /// The leg aligner uses the storage only during its own calls.
  virtual wga::LegAligner& leg_aligner() = 0;
  /// The host memory held for arrays that did not fit the storage.
  virtual size_t spilled_bytes() = 0;
};

struct EngineSetup {
  size_t storage_bytes;
  unsigned threads;
  Tuning tuning = {};
  Strategy strategy = Strategy::slabs;  ///< a GPU always sorts slabs
  InduceSizes induce_sizes = {};
};

/// @throw OutOfMemory
std::unique_ptr<Engine> make_cpu_engine(const EngineSetup& setup);
/// GPU number `gpu` must exist. @throw OutOfMemory, DeviceError
std::unique_ptr<Engine> make_cuda_engine(const EngineSetup& setup, int gpu);

}  // namespace warpwheel::detail
