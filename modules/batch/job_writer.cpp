#include "batch/job_writer.hpp"

#include <array>

#include "batch/output_folder.hpp"
#include "io/drawing.hpp"
#include "io/file_format.hpp"

namespace fourcorner::batch {

JobWriter::JobWriter(const BatchRequest& request, const Options& options, const Job& job,
                     SourceInfo info)
    : request_(request), options_(options), job_(job), info_(info) {}

void JobWriter::write(const Result& result) {
  if (outcome_.frames++ == 0) open_files(result);
  if (outcome_.tones.empty()) outcome_.tones = result.tones;
  outcome_.dropped_keypoints += result.dropped_keypoints;
  outcome_.keypoints += std::ssize(result.keypoints);
  for (const Picture& picture : pictures_)
    picture.sink->write(picture.draw(result), result.input.time,
                        picture.has_frames_geometry ? result.info : ImageInfo{});
  for (const auto& table : tables_) table->write(result);
}

InputOutcome JobWriter::finish() {
  for (const Picture& picture : pictures_) picture.sink->finish();
  for (const auto& table : tables_) table->finish();
  // All are flushed before any is renamed, so that a full disk leaves none of them.
  for (io::AtomicFile& file : files_) file.close();
  auto output = outcome_.outputs.begin();
  for (io::AtomicFile& file : files_) {
    file.commit();
    output++->bytes = fingerprint_of(file.path()).bytes;
  }
  return outcome_;
}

void JobWriter::open_files(const Result& first) {
  outcome_.width = first.input.size().width;
  outcome_.height = first.input.size().height;
  const char* const on_gpu = info_.frame_rate > 0 ? "nvdec" : "nvjpeg";
  outcome_.decoder = first.input.on_device() ? on_gpu : "software";
  const OutputOptions& output = options_.output;
  if (output.saves(Product::filtered)) {
    const bool was_tiff = job_.kind == io::InputKind::file &&
                          io::format_by_content(job_.input) == io::FileFormat::tiff;
    const bool is_float = first.filtered.depth() == CV_32F || first.filtered.depth() == CV_64F;
    add_picture(Product::filtered, was_tiff || is_float,
                [](const Result& result) { return result.filtered; });
  }
  if (output.saves(Product::keypoints) && options_.features.detector != Detector::none) {
    constexpr std::array extensions{".csv", ".npy", ".yml"};
    constexpr std::array makers{io::make_keypoint_csv, io::make_keypoint_npy,
                                io::make_keypoint_yaml};
    const auto format = static_cast<std::size_t>(output.keypoint_format);
    tables_.push_back(
        makers[format](add_file(product_folder(Product::keypoints), extensions[format]),
                       options_.features.detector == Detector::orb));
  }
  if (output.saves(Product::matches)) {
    tables_.push_back(io::make_match_csv(add_file(product_folder(Product::matches), ".csv")));
    tables_.push_back(io::make_transform_csv(add_file(transforms_folder, ".csv")));
  }
  if (output.saves(Product::overlay)) add_picture(Product::overlay, false, io::draw_overlay);
  if (output.saves(Product::spectrum)) {
    add_picture(Product::spectrum, false, [](const Result& result) { return result.spectrum; });
  }
}

void JobWriter::add_picture(Product product, bool needs_tiff, Draw draw) {
  std::unique_ptr<io::PictureSink> sink;
  if (info_.frame_rate > 0 && !needs_tiff) {
    const bool lossless = options_.output.video == VideoFormat::lossless;
    const bool has_sound = job_.kind == io::InputKind::file && product == Product::filtered;
    sink = io::make_video_sink(
        add_file(product_folder(product), lossless ? ".mkv" : ".mp4"),
        {info_.frame_rate, lossless, has_sound ? job_.input : "", request_.max_frames});
  } else if (needs_tiff || info_.frame_count != 1) {
    sink = io::make_tiff_sink(add_file(product_folder(product), ".tif"), info_.frame_count);
  } else {
    sink = io::make_png_sink(add_file(product_folder(product), ".png"));
  }
  pictures_.push_back({std::move(sink), draw, product != Product::spectrum});
}

io::AtomicFile& JobWriter::add_file(const std::string& subfolder, const std::string& extension) {
  const std::string path = subfolder + "/" + job_.name + extension;
  outcome_.outputs.push_back({path, 0});
  return files_.emplace_back(request_.folder / path);
}

}  // namespace fourcorner::batch
