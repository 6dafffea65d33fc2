// The hidden names of unfinished outputs, where a signal handler can find them.
#pragma once

#include <atomic>
#include <functional>
#include <string>

namespace warpwheel::detail {

/// The destructor removes the file, unless forget() was called.
class TemporaryName {
 public:
  TemporaryName() = default;
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName();

  /// Tries hidden names in `folder` until claim(name) makes a file. Returns false, with errno set,
  /// if a claim fails for any reason but that the name is taken.
  bool take(const std::string& folder, const std::function<bool(const char*)>& claim);
  void set(std::string path);
  void forget();
  bool empty() const { return path_.empty(); }
  const char* c_str() const { return path_.c_str(); }

 private:
  std::string path_;
  std::atomic<const char*>* slot_ = nullptr;  // where the signal handler finds the path
};

}  // namespace warpwheel::detail
