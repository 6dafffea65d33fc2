// What the parts of the extension share. The package's Python code has checked and laid out the
// arrays.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include "warpwheel/warpwheel.hpp"

namespace warpwheel::python {

namespace nb = nanobind;

using Input = nb::ndarray<nb::ro>;
using Output = nb::ndarray<>;
/// The device, the threads and the budget.
using Placement = std::tuple<std::optional<std::string>, unsigned, std::optional<std::string>>;

inline std::string_view text_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
inline nb::bytes bytes_of(std::string_view text) { return nb::bytes(text.data(), text.size()); }

template <class T, class Array>
std::span<T> items_of(const Array& array) {
  return {static_cast<T*>(array.data()), array.nbytes() / sizeof(T)};
}

using RawItems = nb::ndarray<nb::numpy, std::uint8_t, nb::ndim<1>>;

/// For the Python code to view as a structured array.
template <class Item>
RawItems as_raw(std::vector<Item> items) {
  items.reserve(1);
  auto* const kept = new std::vector<Item>(std::move(items));
  const nb::capsule owner(kept,
                          [](void* own) noexcept { delete static_cast<std::vector<Item>*>(own); });
  return {kept->data(), {kept->size() * sizeof(Item)}, owner};
}

/// With warnings as Python's, and with progress as a chance for Ctrl-C.
Options options_of(const Placement& placement);

/// Raises what a signal's handler raised. The GIL is not held.
void check_signals();

/// An interpreter that is ending unwinds a thread that asks for the GIL, which our frames cannot
/// take. Such a thread waits for the process's end instead.
template <class Take>
auto taking_gil(Take take) {
  try {
    return take();
  } catch (...) {
    for (;;) pause();
  }
}

/// Holds the GIL, within long work.
class Locked {
 public:
  Locked() = default;
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
  ~Locked() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_ = taking_gil(PyGILState_Ensure);
};

/// A call guard for long work.
class Unlocked {
 public:
  Unlocked() = default;
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() {
    taking_gil([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
  InterruptCheck interrupts_{check_signals};
};

void bind_sorting(nb::module_& module);
void bind_searching(nb::module_& module);
void bind_aligning(nb::module_& module);
void bind_corpus(nb::module_& module);

}  // namespace warpwheel::python
