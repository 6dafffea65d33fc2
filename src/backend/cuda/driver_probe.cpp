// What can be learned about GPUs without starting one, and without the CUDA toolkit.
#include <dlfcn.h>
#include <glob.h>
#include <link.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>

#include "backend/cuda/gpus.hpp"

namespace warpwheel::detail {
namespace {

/// Opens the driver if the process has loaded it. A search that fails goes through the file system,
/// so it is repeated only after some library has been loaded.
void* open_loaded_driver() {
  static std::atomic<std::uint64_t> loads_at_failure = 0;
  std::uint64_t loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* count) {
        *static_cast<std::uint64_t*>(count) = info->dlpi_adds;
        return 1;
      },
      &loads);
  if (loads == loads_at_failure) return nullptr;
  void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) loads_at_failure = loads;
  return driver;
}

/// Calls a function of the driver, if the process has loaded the driver. Success is 0.
template <class... Arguments>
bool call_driver(const char* name, Arguments... arguments) {
  void* const driver = open_loaded_driver();
  if (driver == nullptr) return false;
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name));
  const bool succeeded = function != nullptr && function(arguments...) == 0;
  dlclose(driver);
  return succeeded;
}

std::string first_word(const std::filesystem::path& path) {
  std::string word;
  std::ifstream(path) >> word;
  return word;
}

}  // namespace

bool is_running(int gpu) {
  unsigned flags = 0;
  int active = 0;
  return call_driver("cuDevicePrimaryCtxGetState", gpu, &flags, &active) && active != 0;
}

std::optional<int> running_gpu() {
  int current = 0;
  void* context = nullptr;
  if (call_driver("cuCtxGetCurrent", &context) && context != nullptr &&
      call_driver("cuCtxGetDevice", &current))
    return current;
  int count = 0;
  call_driver("cuDeviceGetCount", &count);
  for (int gpu = 0; gpu < count; ++gpu) {
    if (is_running(gpu)) return gpu;
  }
  return std::nullopt;
}

std::optional<int> gpu_holding(const void* address) {
  // These are the driver's numbers for the attributes, and for device memory.
  constexpr int memory_type = 2;
  constexpr int is_managed = 8;
  constexpr int device_ordinal = 9;
  constexpr int device_memory = 2;
  const auto attribute = [&](int which) {
    std::int64_t value = 0;
    void* result = &value;
    // Unlike cuPointerGetAttribute, this call accepts host memory without an error.
    call_driver("cuPointerGetAttributes", 1U, &which, &result, address);
    return static_cast<int>(value);
  };
  if (attribute(memory_type) != device_memory || attribute(is_managed) != 0) return std::nullopt;
  return attribute(device_ordinal);
}

bool has_nvidia_hardware() {
  std::error_code error;
  if (std::filesystem::exists("/dev/nvidiactl", error)) return true;
  glob_t devices{};
  glob("/sys/bus/pci/devices/*/", GLOB_NOSORT, nullptr, &devices);
  const std::unique_ptr<glob_t, decltype(&globfree)> owner(&devices, globfree);
  return std::any_of(devices.gl_pathv, devices.gl_pathv + devices.gl_pathc,
                     [](const std::string& folder) {
                       return first_word(folder + "vendor") == "0x10de" &&
                              first_word(folder + "class").starts_with("0x03");
                     });
}

}  // namespace warpwheel::detail
