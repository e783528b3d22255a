#pragma once

// The layout of a folder of results, and the rules for writing into one.

#include <filesystem>
#include <string>
#include <unordered_set>
#include <vector>

#include "fourcorner/batch.hpp"

namespace fourcorner::batch {

std::string product_folder(Product product);
std::vector<std::filesystem::path> product_folders(const std::filesystem::path& folder);
/// The paths within the folder of whatever an input of that name has left there.
std::vector<std::string> results_named(const std::filesystem::path& folder,
                                       const std::string& name);
/// The names of all results in the folder, as `Job::name` has them.
std::unordered_set<std::string> names_of_results(const std::filesystem::path& folder);
/// Lists the inputs of all shards, so that a report can tell which are missing.
inline constexpr const char* plan_name = "inputs.jsonl";

struct ManifestFile {
  std::filesystem::path path;
  Shard shard;
};
std::vector<ManifestFile> manifests_in(const std::filesystem::path& folder);
/// Removes those of runs that were split in another way, which `--overwrite` has made void.
void remove_other_manifests(const BatchRequest& request);

std::filesystem::path manifest_path(const BatchRequest& request);

/// Whether a file at the top of the folder is the settings, the lock, a manifest or a part of one.
bool is_bookkeeping(const std::filesystem::path& name);

UsageError not_our_file(const std::filesystem::path& file);

/// Throws UsageError if the run would mix with, or replace, results that it was not told to.
void check_output_folder(const BatchRequest& request, const Options& options);

}  // namespace fourcorner::batch
