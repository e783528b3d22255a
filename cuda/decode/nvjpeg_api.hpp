#pragma once

// nvJPEG is loaded when it is first wanted, so that the program runs where it is not installed.

#include <dlfcn.h>
#include <nvjpeg.h>

#include <string>

namespace fourcorner::gpu::nvjpeg {

inline const std::string& library_name() {
  static const std::string name = "libnvjpeg.so." + std::to_string(NVJPEG_VER_MAJOR);
  return name;
}

inline void* library() {
  static void* const loaded = dlopen(library_name().c_str(), RTLD_NOW | RTLD_LOCAL);
  return loaded;
}

/// FOURCORNER_NVJPEG throws this. The file then goes to libjpeg, which reports any real fault.
struct Refusal {};

template <class Function>
struct Checked {
  Function* function;

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    if (function == nullptr || function(arguments...) != NVJPEG_STATUS_SUCCESS) throw Refusal();
  }
};

template <class Function>
Checked<Function> find(const char* name) {
  return {library() == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(library(), name))};
}

/// Owns one of nvJPEG's objects, all of which are pointers.
template <class Handle>
class Owned {
 public:
  explicit Owned(Checked<nvjpegStatus_t(Handle)> destroy) : destroy_(destroy.function) {}
  ~Owned() {
    if (handle_ != nullptr && destroy_ != nullptr) destroy_(handle_);
  }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;

  Handle get() const { return handle_; }
  Handle* out() { return &handle_; }

 private:
  nvjpegStatus_t (*destroy_)(Handle);
  Handle handle_ = nullptr;
};

}  // namespace fourcorner::gpu::nvjpeg

#define FOURCORNER_NVJPEG(name) \
  ::fourcorner::gpu::nvjpeg::find<decltype(nvjpeg##name)>("nvjpeg" #name)
