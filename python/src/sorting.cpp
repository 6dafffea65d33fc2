#include "bindings.hpp"

namespace warpwheel::python {
namespace {

using Byte = std::uint8_t;
using Count = std::uint64_t;
/// Whether it is DNA, the order, both strands, and the end marker.
using SetShape = std::tuple<bool, int, bool, Byte>;

/// Never freed: at exit, CUDA may have gone first.
SorterPool& pool() {
  static auto* const sorters = new SorterPool(Count{4} << 30);
  return *sorters;
}

Form form_of(bool cyclic) { return cyclic ? Form::cyclic : Form::plain; }

SetForm form_of(const SetShape& shape) {
  const auto [is_dna, order, both_strands, end_marker] = shape;
  return {is_dna ? SetAlphabet::dna : SetAlphabet::bytes, static_cast<SetOrder>(order),
          both_strands, end_marker};
}

SymbolSpan symbols_of(const Input& text) {
  if (text.itemsize() == 4) return items_of<const std::uint32_t>(text);
  if (text.itemsize() == 2) return items_of<const std::uint16_t>(text);
  return items_of<const Byte>(text);
}

IndexSpan indexes_of(const Output& array) {
  return array.itemsize() == 4 ? IndexSpan(items_of<std::uint32_t>(array))
                               : IndexSpan(items_of<Count>(array));
}

void suffix_array(const Input& text, const Output& positions, const Output& lcp, bool cyclic,
                  const Placement& placement) {
  pool().use({text.nbytes(), form_of(cyclic), lcp.size() != 0}, options_of(placement),
             [&](Sorter& sorter) {
               sorter.suffix_array(symbols_of(text), indexes_of(positions),
                                   {.lcp = indexes_of(lcp), .form = form_of(cyclic)});
             });
}

Count bwt(const Input& text, const Output& transform, bool cyclic, const Placement& placement) {
  Count primary = 0;
  pool().use({text.nbytes(), form_of(cyclic)}, options_of(placement), [&](Sorter& sorter) {
    primary = sorter.bwt(symbols_of(text), items_of<Byte>(transform), {.form = form_of(cyclic)});
  });
  return primary;
}

void unbwt(const Input& transform, const Output& text, Count primary, bool cyclic,
           const Placement& placement) {
  pool().use({transform.nbytes(), form_of(cyclic), false, true}, options_of(placement),
             [&](Sorter& sorter) {
               sorter.unbwt(items_of<const Byte>(transform), items_of<Byte>(text), primary,
                            form_of(cyclic));
             });
}

void transform_blocks(const Input& source, const Input& lengths, const Output& target,
                      const Output& primaries, bool inverse, bool cyclic,
                      const Placement& placement) {
  const auto sizes = items_of<const Count>(lengths);
  Count length = Count{64} << 20;  // of the blocks that share a launch
  for (const Count size : sizes) length = std::max(length, size);
  pool().use(
      {std::min<Count>(length, source.nbytes()), form_of(cyclic), false, inverse},
      options_of(placement), [&](Sorter& sorter) {
        inverse ? sorter.unbwt_blocks(items_of<const Byte>(source), sizes, items_of<Byte>(target),
                                      items_of<Count>(primaries), form_of(cyclic))
                : sorter.bwt_blocks(items_of<const Byte>(source), sizes, items_of<Byte>(target),
                                    items_of<Count>(primaries), form_of(cyclic));
      });
}

void set_bwt(const Input& letters, const Input& offsets, const Output& transform,
             const Output& ends, const SetShape& shape, const Placement& placement) {
  const StringSet set{symbols_of(letters), items_of<const Count>(offsets), form_of(shape)};
  pool().use(Workload::of(set), options_of(placement), [&](Sorter& sorter) {
    sorter.set_bwt(set, items_of<Byte>(transform), {items_of<SetEnd>(ends)});
  });
}

void recover_set(const Input& transform, const Input& ends, const Output& strings,
                 const SetShape& shape, const Placement& placement) {
  pool().use({transform.nbytes(), Form::plain, false, true}, options_of(placement),
             [&](Sorter& sorter) {
               sorter.recover_set(items_of<const Byte>(transform), items_of<const SetEnd>(ends),
                                  items_of<Byte>(strings), form_of(shape));
             });
}

}  // namespace

void bind_sorting(nb::module_& module) {
  const nb::call_guard<Unlocked> unlocked;
  module.def("suffix_array", suffix_array, unlocked);
  module.def("bwt", bwt, unlocked);
  module.def("unbwt", unbwt, unlocked);
  module.def("transform_blocks", transform_blocks, unlocked);
  module.def("set_bwt", set_bwt, unlocked);
  module.def("recover_set", recover_set, unlocked);
  module.def(
      "release_memory", [] { pool().clear(); }, unlocked);
}

}  // namespace warpwheel::python
