// libcubwt, loaded from a shared library that the user has built.
#pragma once

#include "measure.hpp"

namespace warpwheel::bench {

class Libcubwt {
 public:
  Libcubwt(const std::string& path, size_t max_length) : library_(path) {
    library_.call<std::int64_t>("libcubwt_allocate_device_storage", &storage_,
                                static_cast<std::int64_t>(max_length));
  }
  Libcubwt(const Libcubwt&) = delete;
  Libcubwt& operator=(const Libcubwt&) = delete;
  ~Libcubwt() { library_.call<std::int64_t>("libcubwt_free_device_storage", storage_); }

  std::uint64_t bwt(Bytes text, Bytes transform) {
    return library_.call<std::int64_t>("libcubwt_bwt", storage_, text.data(), transform.data(),
                                       static_cast<std::int64_t>(text.size()));
  }

  void unbwt(Bytes transform, Bytes text, std::uint64_t primary) {
    const std::int32_t* const no_frequencies = nullptr;
    library_.call<std::int64_t>("libcubwt_unbwt", storage_, transform.data(), text.data(),
                                static_cast<std::int64_t>(text.size()), no_frequencies,
                                static_cast<std::int32_t>(primary));
  }

 private:
  Peer library_;
  void* storage_ = nullptr;
};

}  // namespace warpwheel::bench
