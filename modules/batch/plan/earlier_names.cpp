#include "batch/plan/earlier_names.hpp"

#include <unordered_map>
#include <unordered_set>

#include "batch/folder/manifest.hpp"
#include "batch/folder/output_folder.hpp"

namespace fourcorner::batch {
namespace {

namespace fs = std::filesystem;

/// All names and paths here are as the manifest writes them.
class Names {
 public:
  /// The files are listed first, since a shard beside us writes its plan before any.
  explicit Names(const fs::path& folder)
      : folder_(real_path(folder)), on_disk_(names_of_results(folder)) {
    for (const std::string& name : on_disk_) folded_on_disk_.insert(folded(name));
    std::vector<EarlierResult> earlier = earlier_results(folder);
    // A failed or killed attempt leaves the files of the one before.
    std::erase_if(earlier, [&](const EarlierResult& result) {
      return !result.has_outputs && !on_disk_.contains(result.name) &&
             !on_disk_.contains(as_bytes(result.name));
    });
    const bool is_same_place = starts_where_they_did(earlier);
    for (EarlierResult& result : earlier) {
      if (result.source.empty())
        result.source = guess_source(as_bytes(result.input), is_same_place);
      // Release 0.2 masked less, and had no checksum behind a space.
      if (result.source.find("://") != std::string::npos &&
          result.source.find(' ') == std::string::npos && !result.source.ends_with('+'))
        result.source = source_of_url(result.source);
      names_by_source_[result.source] = result.name;
      results_[result.name] = std::move(result);
    }
  }

  void fit(std::vector<Job>& jobs) {
    if (results_.empty() && on_disk_.empty()) return;
    std::vector<Job*> others;
    for (Job& job : jobs) {
      if (!job.name.empty() && !take_own_name(job)) others.push_back(&job);
    }
    std::erase_if(others, [&](const Job* job) {
      const auto earlier = results_.find(as_text(job->name));
      return (earlier == results_.end() ? !folded_on_disk_.contains(folded(job->name))
                                        : has_moved(*job, earlier->second)) &&
             taken_.insert(folded(job->name)).second;
    });
    for (Job* job : others) lengthen(*job);
  }

 private:
  /// Release 0.1 recorded a path only as it was given. So an unchanged file has to show that this
  /// run starts in the same folder.
  static bool starts_where_they_did(const std::vector<EarlierResult>& earlier) {
    const auto is_evidence = [](const EarlierResult& result) {
      return result.source.empty() && result.has_outputs && result.fingerprint.bytes > 0;
    };
    return std::none_of(earlier.begin(), earlier.end(), is_evidence) ||
           std::any_of(earlier.begin(), earlier.end(), [&](const EarlierResult& result) {
             return is_evidence(result) &&
                    fingerprint_of(as_bytes(result.input)) == result.fingerprint;
           });
  }

  std::string guess_source(const std::string& input, bool is_same_place) const {
    const io::InputKind kind = io::kind_of(input);
    if (kind != io::InputKind::file && kind != io::InputKind::folder)
      return as_text(source_of_url(input));
    if (!is_same_place && fs::path(input).is_relative()) return as_text("unknown/" + input);
    const fs::path file = fs::absolute(input);
    return as_text((real_path(file.parent_path()) / file.filename()).lexically_relative(folder_));
  }

  bool take_own_name(Job& job) {
    const auto own = names_by_source_.find(as_text(job.source));
    if (own == names_by_source_.end()) return false;
    if (!kept_.insert(own->second).second) return false;
    taken_.insert(folded(as_bytes(own->second)));
    if (own->second != as_text(job.name)) job.name = as_bytes(own->second);
    return true;
  }

  /// Whether it is that input, after it or the folder of results was moved.
  bool has_moved(const Job& job, const EarlierResult& earlier) const {
    const fs::path before = (folder_ / as_bytes(earlier.source)).lexically_normal();
    std::error_code ignored;
    return job.kind == io::InputKind::file && job.fingerprint == earlier.fingerprint &&
           (!fs::exists(before, ignored) || fs::equivalent(before, job.input, ignored));
  }

  /// By its extension if that tells the two apart, or else by its folders, or else by a number.
  void lengthen(Job& job) {
    const auto take = [&](const fs::path& name) {
      if (results_.contains(as_text(name)) || folded_on_disk_.contains(folded(name)) ||
          !taken_.insert(folded(name)).second)
        return false;
      job.name = name;
      return true;
    };
    fs::path name = job.name;
    if (job.kind == io::InputKind::file) {
      fs::path above = (folder_ / job.source).lexically_normal();
      const fs::path extension = above.extension();
      const auto earlier = results_.find(as_text(job.name));
      if (earlier != results_.end() && fs::path(earlier->second.source).extension() != extension &&
          take(job.name + extension.string()))
        return;
      for (auto levels = std::distance(name.begin(), name.end()); levels > 0; --levels)
        above = above.parent_path();
      for (; above.has_filename(); above = above.parent_path()) {
        name = above.filename() / name;
        if (take(name)) return;
      }
    }
    for (int number = 2; !take(std::to_string(number) / name); ++number) {
    }
  }

  fs::path folder_;
  std::unordered_set<std::string> on_disk_;
  std::unordered_map<std::string, EarlierResult> results_;
  std::unordered_map<std::string, std::string> names_by_source_;
  std::unordered_set<std::string> kept_;
  std::unordered_set<std::u32string> folded_on_disk_;
  std::unordered_set<std::u32string> taken_;
};

}  // namespace

void refuse_to_replace_strangers(const fs::path& folder, const std::vector<Job>& jobs) {
  const std::unordered_set<std::string> on_disk = names_of_results(folder);
  std::unordered_map<std::u32string, std::string> strangers;
  std::unordered_set<std::string> own;
  for (const EarlierResult& result : earlier_results(folder)) own.insert(as_bytes(result.name));
  for (const std::string& name : on_disk) {
    if (!own.contains(name)) strangers.emplace(folded(name), name);
  }
  for (const Job& job : jobs) {
    const auto found = strangers.find(folded(job.name));
    if (found == strangers.end()) continue;
    const std::vector<std::string> files = results_named(folder, found->second);
    if (!files.empty()) throw not_our_file(folder / files.front());
  }
}

void respect_earlier_names(const fs::path& folder, std::vector<Job>& jobs) {
  Names(folder).fit(jobs);
}

}  // namespace fourcorner::batch
