// The exceptions that the library throws. Each message is one line, fit to show to a user.
#pragma once

#include <stdexcept>

namespace warpwheel {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The call itself is wrong: a buffer of the wrong size, a length past a limit, a bad option.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// The data is not what it claims to be: a damaged container, or bytes that are no BWT.
class InvalidData : public Error {
 public:
  using Error::Error;
};

/// The host or the GPU has too little memory for the job.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// The GPU that was asked for is missing or unusable, or it failed during the call.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// A file could not be read or written.
class FileError : public Error {
 public:
  using Error::Error;
};

}  // namespace warpwheel
