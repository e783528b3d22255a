#pragma once

#include <stop_token>
#include <utility>

#include "fourcorner/error.hpp"

namespace fourcorner {

/// While it lives, the CPU's work for this thread ends with an Error soon after a stop is
/// requested, even in the middle of a frame. The plans that it was using must then be thrown away.
class StopScope {
 public:
  explicit StopScope(std::stop_token stop) : outer_(std::exchange(current(), std::move(stop))) {}
  ~StopScope() { current() = std::move(outer_); }
  StopScope(const StopScope&) = delete;
  StopScope& operator=(const StopScope&) = delete;

  /// Returns the token for a new scope on the thread that the work is handed to.
  static std::stop_token token() { return current(); }
  static bool is_stopped() { return current().stop_requested(); }
  static void check() {
    if (is_stopped()) throw Error("the work was stopped");
  }

 private:
  static std::stop_token& current() {
    thread_local std::stop_token token;
    return token;
  }

  std::stop_token outer_;
};

}  // namespace fourcorner
