#include "batch/plan/jobs.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <set>

#include "batch/folder/output_folder.hpp"
#include "batch/plan/context.hpp"
#include "core/passwords.hpp"
#include "core/text.hpp"
#include "io/atomic_file.hpp"
#include "io/cameras.hpp"
#include "io/checksum.hpp"
#include "io/file_format.hpp"
#include "settings/schema.hpp"

namespace fourcorner::batch {
namespace {

namespace fs = std::filesystem;

/// A job while its name may still grow.
struct Draft {
  Job job;
  fs::path relative;  ///< Below the folder that was given.
  fs::path above{};   ///< That folder, whose names are taken one by one to tell equals apart.
  bool keeps_extension = false;

  std::string name() const {
    return keeps_extension ? relative : fs::path(relative).replace_extension();
  }
};

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

class Planner {
 public:
  explicit Planner(const fs::path& output) : output_(real_path(output)) {
    for (const fs::path& folder : product_folders(output)) products_.push_back(real_path(folder));
  }

  void add(const std::string& input) {
    const io::InputKind kind = io::kind_of(input);
    if (kind == io::InputKind::folder) return add_folder(input);
    if (kind == io::InputKind::file) {
      const fs::path path = input;
      refuse_if_result(path);
      add_file({path}, path.filename(), real_path(fs::absolute(path).parent_path()));
      if (struct stat status; stat(input.c_str(), &status) != 0)
        missing_.push_back(input + ": " + system_error_text());
      return;
    }
    // A URL may hold a password, so it does not become a file name.
    std::string name = kind == io::InputKind::stream ? "stream" : input;
    if (kind == io::InputKind::pipe)
      name = input == "-" ? "stdin" : fs::path(input).stem().string();
    if (const auto camera = io::camera_at(input)) name = "camera" + std::to_string(*camera);
    std::erase(name, ':');
    if (!seen_.insert(input).second) return;
    std::string source = source_of_url(input);
    while (!sources_.insert(source).second) source += '+';
    drafts_.push_back({{.input = input, .kind = kind, .source = source}, name});
  }

  std::vector<Job> finish(std::size_t inputs_given) {
    // With nothing to do, making the folder would only get in the way of the corrected command.
    if (missing_.size() == inputs_given) throw InputError(missing_.front());
    while (lengthen_equal_names()) {
    }
    std::vector<Job> jobs;
    jobs.reserve(drafts_.size());
    for (Draft& draft : drafts_) {
      if (draft.job.skip_reason.empty()) draft.job.name = draft.name();
      jobs.push_back(std::move(draft.job));
    }
    return jobs;
  }

 private:
  void add_folder(const fs::path& folder) {
    refuse_if_result(folder);
    const fs::path real = real_path(folder);
    bool has_work = false;
    for (const io::FolderEntry& entry : io::list_folder(folder, products_)) {
      const fs::path relative = entry.path.lexically_relative(folder);
      const fs::path in_output = (real / relative).lexically_relative(output_);
      if (!in_output.empty() && is_bookkeeping(*in_output.begin())) continue;
      if (std::error_code ignored; fs::is_symlink(entry.path, ignored))
        refuse_if_result(entry.path);
      has_work = has_work || entry.skip_reason.empty();
      add_file(entry, relative, real);
    }
    if (has_work) return;
    const std::string problem = "the folder has no images or videos";
    missing_.push_back(folder.string() + ": " + problem);
    add_file({.path = folder, .error = problem}, real.filename(), real.parent_path());
  }

  void add_file(const io::FolderEntry& entry, const fs::path& relative, const fs::path& above) {
    if (!seen_.insert(above / relative).second) return;
    Job job{.input = entry.path, .skip_reason = entry.skip_reason, .error = entry.error};
    job.source = (above / relative).lexically_relative(output_);
    if (job.skip_reason.empty()) job.fingerprint = fingerprint_of(entry.path);
    drafts_.push_back({std::move(job), relative, above});
  }

  void refuse_if_result(const fs::path& input) const {
    const fs::path real = real_path(input);
    for (const fs::path& folder : products_) {
      if (!is_within(real, folder)) continue;
      throw UsageError(Diagnostic{codes::input_is_result,
                                  input.string() + " is where this run writes its results",
                                  {input}});
    }
  }

  /// Returns whether any name changed.
  bool lengthen_equal_names() {
    // The results may be copied to a disk that ignores case, even if this one does not.
    std::map<std::u32string, std::vector<Draft*>> by_name;
    for (Draft& draft : drafts_) {
      if (draft.job.skip_reason.empty()) by_name[folded(draft.name())].push_back(&draft);
    }
    bool changed = false;
    for (const auto& [name, equals] : by_name) {
      if (equals.size() > 1) lengthen(equals);
      changed = changed || equals.size() > 1;
    }
    return changed;
  }

  static void lengthen(const std::vector<Draft*>& equals) {
    const bool same_file_name = std::all_of(equals.begin(), equals.end(), [&](const Draft* draft) {
      return folded(draft->relative) == folded(equals.front()->relative);
    });
    const bool same_folder = std::all_of(equals.begin(), equals.end(), [&](const Draft* draft) {
      return draft->above == equals.front()->above;
    });
    int number = 0;
    for (Draft* draft : equals) {
      if (!same_file_name) {
        draft->keeps_extension = true;
      } else if (draft->above.has_filename() && !same_folder) {
        draft->relative = draft->above.filename() / draft->relative;
        draft->above = draft->above.parent_path();
      } else {
        draft->relative = std::to_string(++number) / draft->relative;
      }
    }
  }

  fs::path output_;
  std::vector<fs::path> products_;
  std::vector<Draft> drafts_;
  std::set<std::string> seen_;
  std::set<std::string> sources_;
  std::vector<std::string> missing_;
};

std::uint32_t crc_of_named_files(const Options& options) {
  std::uint32_t crc = 0;
  for (const std::string& path : files_named_by(options)) {
    try {
      // A folder of transforms counts with all that it holds.
      const bool is_folder = io::kind_of(path) == io::InputKind::folder;
      for (const io::FolderEntry& each :
           is_folder ? io::list_folder(path) : std::vector<io::FolderEntry>{{path}})
        crc = io::crc32_of_file(each.path, crc);
    } catch (const InputError&) {
      // The Processor fails on it too, and knows which key to blame.
    }
  }
  return crc;
}

}  // namespace

fs::path real_path(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path), ignored);
}

std::string source_of_url(const std::string& url) {
  std::string masked = without_passwords(url);
  if (masked == url || masked.find_first_of("?=") == std::string::npos) return masked;
  const std::size_t hidden = url.find_first_of("?=");
  // Sixteen bits tell one parameter from another, but far too many secrets give the same.
  return fmt::format("{} {:04x}", masked,
                     io::crc32_of(url.substr(url.rfind('/', hidden))) & 0xFFFF);
}

Fingerprint fingerprint_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  return {static_cast<std::uint64_t>(status.st_size),
          status.st_mtim.tv_sec * std::int64_t{1000000000} + status.st_mtim.tv_nsec};
}

std::vector<Job> plan_jobs(const BatchRequest& request, const Options& options, bool has_volumes) {
  Planner planner(request.folder);
  for (const std::string& input : request.inputs) planner.add(input);
  std::vector<Job> jobs = planner.finish(request.inputs.size());
  find_contexts(jobs, options, has_volumes);
  const std::uint32_t crc = crc_of_named_files(options);
  for (Job& job : jobs) job.settings_files_crc = crc;
  return jobs;
}

bool is_video_file(const Job& job) noexcept {
  try {
    return job.kind == io::InputKind::file && !job.member.recording &&
           io::format_of(job.input).content == io::FileFormat::Content::video;
  } catch (...) {
    return false;
  }
}

}  // namespace fourcorner::batch
