#include "batch/folder/output_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "batch/folder/folder_lock.hpp"
#include "batch/folder/folder_settings.hpp"
#include "core/passwords.hpp"
#include "core/products.hpp"

namespace fourcorner::batch {
namespace {

namespace fs = std::filesystem;

bool has_content(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) &&
         !(fs::is_directory(path, ignored) && fs::is_empty(path, ignored));
}

bool has_products(const fs::path& folder) {
  const std::vector<fs::path> folders = product_folders(folder);
  return std::any_of(folders.begin(), folders.end(), has_content);
}

/// A kill may have cut the first line short, and a power cut have left zeros.
bool holds_our_lines(const fs::path& path) {
  constexpr std::string_view start = R"({"input":")";
  std::ifstream file(path, std::ios::binary);
  bool is_ours = true;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(start) && line.find(R"(","name":")") != std::string::npos) return true;
    if (line.starts_with(start) && line.find(R"(","status":")") != std::string::npos) return true;
    is_ours =
        is_ours && (start.starts_with(line.c_str()) || (file.eof() && line.starts_with(start)));
  }
  return is_ours;
}

/// Our own settings have no comments, and are written after a manifest.
bool holds_our_settings(const fs::path& folder) {
  const std::string text = FolderSettings::read(folder).text;
  return text.starts_with("version: ") && text.find("\n#") == std::string::npos &&
         !manifests_in(folder).empty();
}

void spare_other_files(const BatchRequest& request) {
  std::vector<fs::path> lists{request.folder / plan_name};
  for (const ManifestFile& each : manifests_in(request.folder)) lists.push_back(each.path);
  for (const fs::path& list : lists) {
    if (!holds_our_lines(list)) throw not_our_file(list);
  }
  const fs::path settings = request.folder / settings_name;
  if (request.overwrite && has_content(settings) && !holds_our_settings(request.folder))
    throw not_our_file(settings);
}

}  // namespace

UsageError not_our_file(const fs::path& file) {
  return UsageError(
      Diagnostic{codes::not_our_file,
                 file.string() + " was not written by fourcorner, and is never replaced",
                 {file}});
}

std::string product_folder(Product product) { return std::string(descriptor_of(product).name); }

std::vector<fs::path> product_folders(const fs::path& folder) {
  std::vector<fs::path> folders;
  for (const ProductDescriptor& each : product_table) folders.push_back(folder / each.name);
  return folders;
}

std::vector<std::string> results_named(const fs::path& folder, const std::string& name) {
  std::vector<std::string> found;
  for (const fs::path& product : product_folders("")) {
    for (const char* extension : {".mp4", ".mkv", ".tif", ".png", ".jpg", ".csv", ".npy", ".yml"}) {
      const fs::path path = product / (name + extension);
      if (has_content(folder / path)) found.push_back(path);
    }
  }
  return found;
}

std::unordered_set<std::string> names_of_results(const fs::path& folder) {
  std::unordered_set<std::string> names;
  for (const fs::path& product : product_folders(folder)) {
    std::error_code error;
    for (fs::recursive_directory_iterator next(product, error), end; !error && next != end;
         next.increment(error)) {
      if (std::error_code gone; !next->is_directory(gone))
        names.insert(next->path().lexically_relative(product).replace_extension());
    }
  }
  return names;
}

fs::path manifest_path(const BatchRequest& request) {
  if (request.shard.count == 0) return request.folder / "manifest.jsonl";
  return request.folder /
         fmt::format("manifest.{}-of-{}.jsonl", request.shard.index, request.shard.count);
}

std::vector<ManifestFile> manifests_in(const fs::path& folder) {
  std::vector<ManifestFile> found;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    BatchRequest writer{.inputs = {}, .folder = folder};
    Shard& shard = writer.shard;
    if (std::sscanf(entry.path().filename().c_str(), "manifest.%6d-of-%6d", &shard.index,
                    &shard.count) != 2)
      shard = {};
    if (manifest_path(writer) == entry.path()) found.push_back({entry.path(), shard});
  }
  return found;
}

void remove_other_manifests(const BatchRequest& request) {
  for (const ManifestFile& manifest : manifests_in(request.folder)) {
    // A shard beside us may have removed it first.
    if (std::error_code gone; manifest.shard.count != request.shard.count)
      fs::remove(manifest.path, gone);
  }
}

bool is_bookkeeping(const fs::path& name) {
  const std::string text = name.string();
  return text == settings_name || text == plan_name || text.starts_with(lock_name) ||
         (text.starts_with("manifest.") && text.ends_with(".jsonl")) ||
         (text.starts_with('.') && text.ends_with(".part"));
}

void check_output_folder(const BatchRequest& request, const Options& options) {
  if (request.folder.empty()) throw UsageError("the folder for the results needs a name");
  if (request.folder == "-" || request.folder.string().find("://") != std::string::npos) {
    throw UsageError("results go into a folder, not to standard output or a URL: " +
                     without_passwords(request.folder));
  }
  spare_other_files(request);
  if (request.overwrite) return;
  const fs::path settings = request.folder / settings_name;
  // In this order, because a shard beside us writes the settings before any product.
  const bool has_files = has_products(request.folder);
  const bool has_settings = has_content(settings);
  if (has_files && !has_settings) {
    throw UsageError(Diagnostic{codes::unknown_results,
                                fmt::format("{} has results but no {}, so they cannot be resumed",
                                            request.folder.string(), settings_name),
                                {request.folder}});
  }
  const bool shares_folder =
      request.shard.count > 0 && !has_content(request.folder / "manifest.jsonl");
  if (!request.resume &&
      (has_content(manifest_path(request)) || (has_settings && !shares_folder))) {
    throw UsageError(Diagnostic{codes::earlier_results,
                                request.folder.string() + " has earlier results",
                                {request.folder}});
  }
  if (has_settings) require_same_settings(settings, options);
}

}  // namespace fourcorner::batch
