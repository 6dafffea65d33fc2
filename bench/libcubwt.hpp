// libcubwt, loaded from a shared library that the user has built.
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

namespace warpwheel::bench {

class Libcubwt {
 public:
  Libcubwt(const std::string& path, size_t max_length)
      : library_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (library_ == nullptr) throw std::runtime_error(dlerror());
    call("libcubwt_allocate_device_storage", &storage_, static_cast<std::int64_t>(max_length));
  }
  Libcubwt(const Libcubwt&) = delete;
  Libcubwt& operator=(const Libcubwt&) = delete;
  ~Libcubwt() {
    if (const auto release = find<void*>("libcubwt_free_device_storage")) release(storage_);
  }

  std::uint64_t bwt(std::span<const std::uint8_t> text, std::span<std::uint8_t> transform) {
    return call("libcubwt_bwt", storage_, text.data(), transform.data(),
                static_cast<std::int64_t>(text.size()));
  }

  void unbwt(std::span<const std::uint8_t> transform, std::span<std::uint8_t> text,
             std::uint64_t primary) {
    const std::int32_t* const no_frequencies = nullptr;
    call("libcubwt_unbwt", storage_, transform.data(), text.data(),
         static_cast<std::int64_t>(text.size()), no_frequencies,
         static_cast<std::int32_t>(primary));
  }

 private:
  template <class... Arguments>
  using Function = std::int64_t (*)(Arguments...);

  template <class... Arguments>
  Function<Arguments...> find(const char* name) const {
    return reinterpret_cast<Function<Arguments...>>(dlsym(library_, name));
  }

  template <class... Arguments>
  std::int64_t call(const std::string& name, Arguments... arguments) const {
    const auto function = find<Arguments...>(name.c_str());
    if (function == nullptr) throw std::runtime_error("the library has no " + name);
    const std::int64_t result = function(arguments...);
    if (result < 0) throw std::runtime_error(name + " returned " + std::to_string(result));
    return result;
  }

  void* library_;
  void* storage_ = nullptr;
};

}  // namespace warpwheel::bench
