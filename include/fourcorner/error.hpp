#pragma once

#include <stdexcept>
#include <string>

namespace fourcorner {

/// The base of the library's errors. Each message is one line, fit to show to a user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An unknown key, a wrong type or a value out of range.
class SettingsError : public Error {
 public:
  /// `key` is dotted, such as "filters.0.cutoff"; `place` is such as "job.yaml:3". Both may be "".
  SettingsError(const std::string& key, const std::string& problem, const std::string& place = {});

  const std::string& key() const noexcept { return key_; }
  const std::string& problem() const noexcept { return problem_; }

 private:
  std::string key_;
  std::string problem_;
};

/// A file, camera or frame that cannot be read or processed.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A result that cannot be written.
class OutputError : public Error {
 public:
  using Error::Error;
};

/// No usable GPU, too little memory on it, or a failed CUDA call.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// A request that cannot be carried out as given. Nothing has been written.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace fourcorner
