#pragma once

#include <unistd.h>

#include <memory>
#include <tuple>

namespace fourcorner::python {

/// An object with threads of its own. `multiprocessing` forks, and a child has none of those
/// threads, so there the object is abandoned: even destroying it would wait for ever.
template <class T>
class ProcessLocal {
 public:
  ProcessLocal() = default;
  ~ProcessLocal() { reset(); }
  ProcessLocal(const ProcessLocal&) = delete;
  ProcessLocal& operator=(const ProcessLocal&) = delete;

  /// Returns null until this process has made the object.
  T* get() const { return process_ == getpid() ? object_.get() : nullptr; }

  template <class... Arguments>
  T& get_or_make(Arguments&&... arguments) {
    if (T* const object = get()) return *object;
    reset();
    object_ = std::make_unique<T>(std::forward<Arguments>(arguments)...);
    process_ = getpid();
    return *object_;
  }

  void reset() {
    if (process_ != getpid()) std::ignore = object_.release();
    object_.reset();
  }

 private:
  std::unique_ptr<T> object_;
  pid_t process_ = 0;
};

}  // namespace fourcorner::python
