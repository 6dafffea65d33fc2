#include <chrono>
#include <system_error>

#include "bindings.hpp"

namespace warpwheel::python {
namespace {

void warn_in_python(std::string_view warning) {
  const Locked lock;
  if (PyErr_WarnFormat(PyExc_RuntimeWarning, 1, "%s", std::string(warning).c_str()) != 0)
    throw nb::python_error();
}

/// Formatting lets a path in the message be other than UTF-8.
void raise_as(PyObject* type, const Error& error) { PyErr_Format(type, "%s", error.what()); }

/// With the number of the system's error that ends its message, which makes it a FileNotFoundError
/// or the like.
void raise_file_error(const FileError& error) {
  for (int number = 1; number <= EHWPOISON; ++number) {
    if (!std::string_view(error.what()).ends_with(": " + std::generic_category().message(number)))
      continue;
    const nb::object message = nb::steal(PyUnicode_DecodeFSDefault(error.what()));
    return PyErr_SetObject(PyExc_OSError, nb::make_tuple(number, message).ptr());
  }
  raise_as(PyExc_OSError, error);
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const OutOfMemory& error) {
    raise_as(PyExc_MemoryError, error);
  } catch (const FileError& error) {
    raise_file_error(error);
  } catch (const DeviceError& error) {
    raise_as(PyExc_RuntimeError, error);
  } catch (const Error& error) {
    raise_as(PyExc_ValueError, error);
  }
}

auto describe_devices() {
  std::vector<std::tuple<std::string, std::string, std::uint64_t, std::uint64_t, std::string>> rows;
  for (const DeviceInfo& info : list_devices())
    rows.emplace_back(info.device.name(), info.description, info.total_bytes, info.free_bytes,
                      info.problem);
  return rows;
}

}  // namespace

void check_signals() {
  // Taking the GIL can mean a wait of milliseconds for another thread.
  using Clock = std::chrono::steady_clock;
  thread_local Clock::time_point next;
  if (Clock::now() < next) return;
  const Locked lock;
  next = Clock::now() + std::chrono::milliseconds(100);
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

Options options_of(const Placement& placement) {
  const auto& [device, threads, memory] = placement;
  return {device ? Device::parse(*device) : Device::from_environment(), threads,
          memory ? std::optional(parse_size(*memory)) : std::nullopt,
          [](const Progress& /*progress*/) { check_signals(); }, warn_in_python};
}

}  // namespace warpwheel::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace warpwheel::python;
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = std::string(warpwheel::version());
  module.def("devices", describe_devices, nb::call_guard<Unlocked>());
  bind_sorting(module);
  bind_searching(module);
  bind_aligning(module);
  bind_corpus(module);
}
