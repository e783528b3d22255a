#include "engine/load_cuda.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

#include "fourcorner/error.hpp"

namespace fourcorner {
namespace {

namespace fs = std::filesystem;

/// Of the program or the library that this code is part of.
fs::path find_own_folder() {
  Dl_info symbol{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&find_own_folder), &symbol, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  const bool is_library = object != nullptr && *object->l_name != '\0';
  std::error_code ignored;
  return fs::weakly_canonical(is_library ? object->l_name : "/proc/self/exe", ignored)
      .parent_path();
}

const fs::path& own_folder() {
  static const fs::path folder = find_own_folder();
  return folder;
}

/// A library may be loaded by a relative path, which holds only until the program changes folder.
[[maybe_unused]] const fs::path& found_while_loading = own_folder();

/// It lies beside the library, and for an installed program in the folder of libraries.
fs::path plugin_path(const fs::path& name) {
  const fs::path& folder = own_folder();
  std::error_code ignored;
  if (fs::exists(folder / name, ignored)) return folder / name;
  return (folder / FOURCORNER_LIBRARIES_FROM_PROGRAMS / name).lexically_normal();
}

const CudaPlugin& open_plugin() {
  const fs::path name = FOURCORNER_CUDA_PLUGIN;
  if (name.empty()) throw DeviceError("this build has no CUDA back end");
  // First, since it is the commonest reason, and cuFFT takes a while to load.
  if (dlopen(cuda_driver_library, RTLD_LAZY | RTLD_LOCAL) == nullptr)
    throw DeviceError("no NVIDIA driver is installed");
  void* const library = dlopen(plugin_path(name).c_str(), RTLD_NOW | RTLD_LOCAL);
  const void* const plugin = library == nullptr ? nullptr : dlsym(library, cuda_plugin_symbol);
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
