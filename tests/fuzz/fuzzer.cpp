// libFuzzer's targets for the parsers that we wrote ourselves; scripts/fuzz runs them. Any bytes
// are either read or refused with one of our errors. FOURCORNER_FUZZ names the target.

#include <cstdlib>
#include <fstream>
#include <map>

#include "batch/folder/manifest.hpp"
#include "batch/folder/output_folder.hpp"
#include "batch/folder/report.hpp"
#include "batch/plan/earlier_names.hpp"
#include "core/input_file.hpp"
#include "core/passwords.hpp"
#include "fourcorner/settings.hpp"
#include "io/file_format.hpp"
#include "io/image/carried_tags.hpp"
#include "io/image/tiff_tags.hpp"
#include "io/image/xmp.hpp"
#include "io/recording/makers.hpp"
#include "io/recording/stack.hpp"
#include "io/video/read/sources.hpp"

namespace fourcorner {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

/// The script starts each target in a folder of its own.
const char* stored(const char* name, const std::string& bytes) {
  std::ofstream(name, std::ios::binary) << bytes;
  return name;
}

/// What follows a zero byte is an override. The printed form must read back, and print the same.
void fuzz_settings(const std::string& text) {
  const std::size_t split = text.find('\0');
  std::vector<std::string> overrides;
  if (split != std::string::npos) overrides.push_back(text.substr(split + 1));
  const std::string printed = to_yaml(parse_options(text.substr(0, split), overrides));
  try {
    require(to_yaml(parse_options(printed)) == printed);
  } catch (const SettingsError&) {
    require(false);
  }
}

void fuzz_tiff(const std::string& bytes) {
  const bool is_big_endian = bytes.starts_with("MM");
  const io::TiffFlavor flavor{is_big_endian, read_number(bytes, 2, 2, is_big_endian) == 43};
  InputFile file(stored("a.tif", bytes));
  const std::uint64_t at =
      read_number(bytes, flavor.offset_bytes(), flavor.offset_bytes(), is_big_endian);
  io::TiffDirectory fields = io::read_directory(file, flavor, at, io::is_worth_reading);
  io::restate_as_imagej(file, fields);
  io::imagej_voxel_size("ImageJ=1\nunit=um", fields);
  const auto tags = std::make_shared<FileTags>();
  io::take_tiff_fields(fields, flavor, *tags);
  const ImageInfo info{
      .orientation = 6, .tags = tags, .zoom = 1.1, .warp = {1, 0.1, 2, -0.1, 1, 3}};
  const cv::Mat1b image(4, 6);
  io::encode_directory(io::tags_for_tiff(image, info, tags->warnings), flavor, 8);
  io::tags_for_photo(image, info, tags->warnings);
}

/// The first byte is the number of pages.
void fuzz_descriptions(const std::string& bytes) {
  if (bytes.empty()) return;
  const std::string text = bytes.substr(1);
  const auto tags = std::make_shared<FileTags>(FileTags{.xmp = text});
  io::restated_xmp({{.orientation = 7, .tags = tags}, {6, 4}}, tags->warnings);
  io::pages_behind_one_directory(text, 24);
  io::imagej_voxel_size(text, {io::fraction_field(TIFFTAG_XRESOLUTION, 2)});
  for (const bool lost_pages : {false, true})
    io::restate_stack(text, {"b.tif", {{0, CV_32F}}, true, false, lost_pages, 1.5}, tags->warnings);
  io::with_companion("a.ome.tif", text);
  const Member member = io::member_of("a.ome.tif", {{0, text}}, 1 + (bytes[0] & 63));
  if (!member.recording) return;
  Frame frame;
  member.recording->describe({member.file, 0}, frame);
  member.recording->volume_of({member.file, 0});
}

void fuzz_containers(const std::string& bytes) {
  io::container_shortfall(stored("a.png", bytes));
  io::format_of("a.png");
}

void fuzz_manifests(const std::string& text) {
  require(as_bytes(as_text(text)) == text);
  without_passwords(text);
  stored("manifest.jsonl", text);
  stored(batch::plan_name, text);
  const BatchRequest request{.inputs = {"a.png"}, .folder = ".", .resume = true};
  const Options options{.align = {.model = AlignModel::shift}};
  std::vector<batch::Job> jobs{{.input = "a.png", .name = "a", .source = "../a.png"}};
  batch::sum_up(request.folder);
  batch::check_output_folder(request, options);
  batch::respect_earlier_names(request.folder, jobs);
  batch::plan_for(request, jobs);
  const batch::FolderSettings settings = batch::FolderSettings::of_run(request, options);
  const batch::Manifest manifest(request, options, false, jobs, "cpu", settings);
}

}  // namespace
}  // namespace fourcorner

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace fourcorner;
  static const auto target = [] {
    const std::map<std::string, void (*)(const std::string&)> targets{
        {"settings", fuzz_settings},
        {"tiff", fuzz_tiff},
        {"descriptions", fuzz_descriptions},
        {"containers", fuzz_containers},
        {"manifests", fuzz_manifests}};
    const char* const name = std::getenv("FOURCORNER_FUZZ");
    return targets.at(name != nullptr ? name : "settings");
  }();
  try {
    target({data, data + size});
  } catch (const Error&) {
    // It was refused, as it may be.
  }
  return 0;
}
