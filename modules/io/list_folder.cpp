#include <algorithm>
#include <map>

#include "fourcorner/error.hpp"
#include "io/file_format.hpp"
#include "io/inputs.hpp"
#include "io/natural_order.hpp"

namespace fourcorner::io {
namespace {

namespace fs = std::filesystem;

FolderEntry classify_file(const fs::directory_entry& entry) {
  const fs::path& path = entry.path();
  if (path.filename().string().starts_with("._")) return {path, "macOS metadata"};
  std::error_code error;
  if (entry.is_other(error)) return {path, "not a regular file"};
  if (entry.is_symlink(error) && !entry.exists(error))
    return {.path = path, .error = "the link leads nowhere"};
  if (has_media_extension(path)) return {path};
  if (entry.file_size(error) == 0) return {path, "the file is empty"};
  try {
    const FileFormat& format = format_of(path);
    if (format.content != FileFormat::Content::other) return {path};
    if (format.refusal != nullptr) return {path, format.refusal};
  } catch (const InputError& failure) {
    // Nobody can tell whether it is an input.
    return {.path = path, .error = failure.what()};
  }
  return {path, "not an image or video"};
}

class FolderWalk {
 public:
  explicit FolderWalk(const std::vector<fs::path>& excluded) {
    std::error_code ignored;
    for (const fs::path& path : excluded) excluded_.push_back(fs::weakly_canonical(path, ignored));
  }

  std::vector<FolderEntry> list(const fs::path& folder) {
    enter(folder);
    return std::move(found_);
  }

 private:
  void enter(const fs::path& folder) {
    std::error_code error;
    const fs::path real = fs::canonical(folder, error);
    if (std::find(excluded_.begin(), excluded_.end(), real) != excluded_.end()) return;
    if (std::find(open_.begin(), open_.end(), real) != open_.end()) {
      found_.push_back({folder, "a link back to a folder that holds it"});
      return;
    }
    if (fs::exists(folder / "zarr.json", error) || fs::exists(folder / ".zgroup", error)) {
      found_.push_back({.path = folder, .error = makers_advice(folder)});
      return;
    }
    std::vector<std::string> names;
    std::map<std::string, fs::directory_entry> entries;
    for (fs::directory_iterator next(folder, error), end; !error && next != end;
         next.increment(error)) {
      entries.emplace(names.emplace_back(next->path().filename()), *next);
    }
    if (error) found_.push_back({.path = folder, .error = error.message()});

    open_.push_back(real);
    for (const std::string& name : in_natural_order(names)) {
      const fs::directory_entry& entry = entries.at(name);
      if (entry.is_directory(error)) {
        enter(entry.path());
      } else {
        found_.push_back(classify_file(entry));
      }
    }
    open_.pop_back();
  }

  std::vector<fs::path> excluded_;
  std::vector<fs::path> open_;
  std::vector<FolderEntry> found_;
};

}  // namespace

std::vector<FolderEntry> list_folder(const fs::path& folder,
                                     const std::vector<fs::path>& excluded) {
  return FolderWalk(excluded).list(folder);
}

}  // namespace fourcorner::io
