#include "engine/load_cuda.hpp"

#include <dlfcn.h>

#include "core/plugin.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner {
namespace {

const CudaPlugin& open_plugin() {
  const std::string name = FOURCORNER_CUDA_PLUGIN;
  if (name.empty()) throw DeviceError("this build has no CUDA back end");
  // The driver is tried first, since it is most often missing, and cuFFT takes a while to load.
  if (dlopen(cuda_driver_library, RTLD_LAZY | RTLD_LOCAL) == nullptr)
    throw DeviceError("no NVIDIA driver is installed");
  const void* const plugin = load_plugin(name, cuda_plugin_symbol);
  if (plugin == nullptr)
    throw DeviceError(std::string("the CUDA back end cannot be loaded: ") + dlerror());
  return *static_cast<const CudaPlugin*>(plugin);
}

}  // namespace

const CudaPlugin& load_cuda() {
  static const CudaPlugin& plugin = open_plugin();
  return plugin;
}

}  // namespace fourcorner
