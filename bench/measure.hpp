// What the benchmarks share: files, the clock, and peers' shared libraries.
#pragma once

#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace warpwheel::bench {

using Text = std::vector<std::uint8_t>;
using Bytes = std::span<std::uint8_t>;

inline void require(bool holds, const std::string& complaint) {
  if (!holds) throw std::runtime_error(complaint);
}

/// Fills `target` from the start of the file.
inline void read_into(const std::filesystem::path& path, Bytes target) {
  std::ifstream file(path);
  file.read(reinterpret_cast<char*>(target.data()), static_cast<std::streamsize>(target.size()));
  require(file && !target.empty(), "cannot read " + path.string());
}

inline Text read_file(const std::filesystem::path& path, size_t most = SIZE_MAX) {
  Text text(std::min<size_t>(file_size(path), most));
  read_into(path, text);
  return text;
}

template <class Call>
double milliseconds_once(Call call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

/// The median of 3 to 21 calls, as many as fit in half a second, after one to warm up.
/// If that one takes over three seconds, it is the measurement.
template <class Call>
double milliseconds(Call call) {
  if (const double first = milliseconds_once(call); first > 3000) return first;
  std::vector<double> times;
  for (double total = 0; times.size() < 3 || (total < 500 && times.size() < 21);) {
    total += times.emplace_back(milliseconds_once(call));
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

/// Stays loaded. Its functions return negative numbers for errors.
class Peer {
 public:
  explicit Peer(const std::string& path) : library_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (library_ == nullptr) throw std::runtime_error(dlerror());
  }

  template <class Result, class... Arguments>
  Result call(const std::string& name, Arguments... arguments) const {
    const auto function = reinterpret_cast<Result (*)(Arguments...)>(dlsym(library_, name.c_str()));
    require(function != nullptr, "the library has no " + name);
    const Result result = function(arguments...);
    require(result >= 0, name + " returned " + std::to_string(result));
    return result;
  }

 private:
  void* library_;
};

}  // namespace warpwheel::bench
