#pragma once

#include <stdexcept>
#include <string>

#include "fourcorner/diagnostic.hpp"

namespace fourcorner {

/// The base of the library's errors. Each message is one line, fit to show to a user.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& sentence) : Error(Diagnostic{codes::failed, sentence}) {}
  explicit Error(const Diagnostic& cause) : std::runtime_error(cause.sentence), cause_(cause) {}

  const Diagnostic& diagnostic() const noexcept { return cause_; }

 private:
  Diagnostic cause_;
};

/// An unknown key, a wrong type or a value out of range.
class SettingsError : public Error {
 public:
  /// `key` is dotted, such as "filters.0.cutoff"; `place` is such as "job.yaml:3". Both may be "".
  SettingsError(const std::string& key, const std::string& problem, const std::string& place = {},
                const char* code = codes::bad_settings);

  const std::string& key() const noexcept { return diagnostic().arguments[0]; }
  const std::string& problem() const noexcept { return diagnostic().arguments[1]; }
};

/// A file, camera or frame that cannot be read or processed.
class InputError : public Error {
 public:
  using Error::Error;
  explicit InputError(const std::string& sentence)
      : Error(Diagnostic{codes::bad_input, sentence}) {}
};

/// A result that cannot be written.
class OutputError : public Error {
 public:
  using Error::Error;
  explicit OutputError(const std::string& sentence)
      : Error(Diagnostic{codes::bad_output, sentence}) {}
};

/// No usable GPU, too little memory on it, or a failed CUDA call.
class DeviceError : public Error {
 public:
  using Error::Error;
  explicit DeviceError(const std::string& sentence)
      : Error(Diagnostic{codes::bad_device, sentence}) {}
};

/// A request that cannot be carried out as given. Nothing has been written.
class UsageError : public Error {
 public:
  using Error::Error;
  explicit UsageError(const std::string& sentence)
      : Error(Diagnostic{codes::bad_usage, sentence}) {}
};

}  // namespace fourcorner
