#include "core/plugin.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

namespace fourcorner {
namespace {

namespace fs = std::filesystem;

/// Returns the folder of the program or the library that this code is part of.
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

/// A plugin lies beside the library, and for an installed program in the folder of libraries.
fs::path plugin_path(const fs::path& name) {
  const fs::path& folder = own_folder();
  std::error_code ignored;
  if (fs::exists(folder / name, ignored)) return folder / name;
  return (folder / FOURCORNER_LIBRARIES_FROM_PROGRAMS / name).lexically_normal();
}

}  // namespace

const void* load_plugin(const std::string& file_name, const char* symbol) {
  void* const library = dlopen(plugin_path(file_name).c_str(), RTLD_NOW | RTLD_LOCAL);
  return library == nullptr ? nullptr : dlsym(library, symbol);
}

}  // namespace fourcorner
