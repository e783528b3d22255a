#include "batch/folder/migration.hpp"

#include <fmt/format.h>

#include "batch/folder/folder_settings.hpp"
#include "batch/plan/context.hpp"
#include "filter/report.hpp"
#include "io/checksum.hpp"

namespace fourcorner::batch {

ManifestMigration::ManifestMigration(const Options& options, bool has_volumes)
    : needs_(options), has_volumes_(has_volumes) {}

void ManifestMigration::migrate(Json& line, const Job& job) {
  if (line.at("version") != 1) return;
  // It took a folder for one flat series, and so got the volumes and the channels of a set wrong.
  const Recording* const recording =
      job.member.has_siblings() ? job.member.recording.get() : nullptr;
  // An image whose series has gone was aligned with files that are no longer there.
  bool holds = line.value("frames", 0) != 1 || line.value("previous_modified_ns", 0LL) == 0;
  if (recording != nullptr && (has_volumes_ || needs_.keeps_state())) {
    const auto [times, planes, channels] = recording->lengths();
    holds = channels == 1 && (planes == 1 || (times == 1 && !has_volumes_)) &&
            recording->pages().size() == recording->files().size() &&
            line.at("previous_modified_ns") == stamps_of(job.member)[job.member.file];
  }
  line["context_crc"] = holds ? job.context_crc : ~job.context_crc;
}

const std::vector<std::int64_t>& ManifestMigration::stamps_of(const Member& member) {
  std::vector<std::int64_t>& stamps = stamps_[member.recording.get()];
  if (!stamps.empty()) return stamps;
  const int reference = needs_.first ? reference_for(member, {}).file : -1;
  std::uint32_t of_earlier = 0;
  std::int64_t previous = 0;
  for (const std::string& file : member.recording->files()) {
    const Fingerprint own = fingerprint_of(file);
    const bool counts = needs_.all_before || std::ssize(stamps) == reference;
    stamps.push_back((needs_.all_after ? 0 : of_earlier) ^ previous);
    if (counts)
      of_earlier = io::crc32_of(fmt::format("{} {}", own.bytes, own.modified_ns), of_earlier);
    if (needs_.previous) previous = own.modified_ns;
  }
  for (std::int64_t& stamp : stamps) stamp ^= needs_.all_after ? of_earlier : 0;
  return stamps;
}

void migrate_part(Json& line, const Job& job, const std::filesystem::path& folder,
                  std::uint32_t signature) {
  if (line.contains("findings")) return;
  std::string signed_text = fmt::format("0.2.0 {} {} {} ", job.source, job.fingerprint.bytes,
                                        job.fingerprint.modified_ns);
  std::ifstream settings(folder / settings_name);
  for (std::string text; std::getline(settings, text); signed_text += text + "\n") {
    for (const std::string_view fixed : {"backend: auto", "device: 0", "reconnect: 0"}) {
      if (text.starts_with(fixed.substr(0, fixed.find(' ')))) text = fixed;
    }
  }
  if (line.at("signature") == io::crc32_of(signed_text, job.settings_files_crc))
    line["signature"] = signature;
  const auto coded = [](const char* code, const Json& sentence) {
    return Json{{"code", code}, {"sentence", sentence}, {"arguments", Json::array()}};
  };
  Json outcome = line.at("outcome");
  for (Json& screen : outcome.at("screens")) {
    const Json box = screen.at("box");
    screen["box"] = {box.at("x"), box.at("y"), box.at("width"), box.at("height")};
    if (screen.at("lines_per_inch") == 0) screen["lines_per_inch"] = nullptr;
  }
  for (Json& stripes : outcome.at("stripes"))
    stripes["model"] = filter::stripe_model_names[stripes.at("model").get<unsigned>() % 5];
  outcome["clipped"] = outcome["most_changed_frame"] = outcome["most_change"] = 0;
  outcome["change"] = {{"count", 0}, {"sum", 0}, {"squares", 0}, {"squared_change", 0}};
  outcome["diagnostics"] = Json::array();
  for (const Json& sentence : Json(outcome.at("warnings")))
    outcome["diagnostics"].push_back(coded(codes::left_behind, sentence));
  Json counts = Json::array();
  for (const auto& count : line.at("frames_by_warning").items())
    counts.push_back({coded(codes::nothing_found, count.key()), count.value()});
  line.update({{"outcome", outcome}, {"findings", outcome}, {"frames_by_warning", counts}});
}

}  // namespace fourcorner::batch
