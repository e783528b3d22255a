#include <fmt/format.h>

#include "cli/commands.hpp"
#include "common/console.hpp"
#include "for_app/saving.hpp"

namespace fourcorner::app {

Exit run_report(const std::filesystem::path& folder, bool writes_page) {
  const batch::Report report = batch::sum_up(folder);
  fmt::print("{} done, {} failed, {} missing, {} skipped, in {}.\n", report.done,
             report.failed.size(), report.missing.size(), report.skipped.size(),
             counted(report.manifests, "manifest"));
  fmt::print("{} and {}.\n", counted(report.frames, "frame"),
             counted(report.keypoints, "keypoint"));
  if (!report.warnings.empty())
    fmt::print("{}.\n", counted(std::ssize(report.warnings), "warning"));
  for (const std::string& shard : report.absent_shards)
    fmt::print("not started: shard {}\n", shard);
  for (const std::string& line : report.failed) fmt::print("failed: {}\n", on_one_line(line));
  for (const std::string& line : report.missing) fmt::print("missing: {}\n", on_one_line(line));
  for (const std::string& line : report.skipped) fmt::print("skipped: {}\n", on_one_line(line));
  for (const std::string& line : report.warnings) fmt::print("warning: {}\n", on_one_line(line));
  if (writes_page) fmt::print("Wrote {}.\n", on_one_line(batch::write_page(folder, report)));
  if (report.done == 0) fmt::print("Nothing is done.\n");
  return report.done > 0 && report.failed.empty() && report.missing.empty() ? Exit::done
                                                                            : Exit::failed;
}

}  // namespace fourcorner::app
