#include "viewer/save/export_format.hpp"

#include <algorithm>

#include "for_app/inputs.hpp"
#include "for_app/saving.hpp"

namespace fourcorner::app::viewer {
namespace {

ExportFormat format_for(const OutputOptions& output, const Place& place, const Result& result) {
  Warnings not_yet_due;
  const batch::Job job{place.path, io::kind_of(place.path)};
  switch (batch::choose_format(output, Product::filtered, job, place.info, result, not_yet_due)) {
    case batch::PictureFormat::png: return {"PNG", {".png"}, output};
    case batch::PictureFormat::jpeg: return {"JPEG, with some loss", {".jpg", ".jpeg"}, output};
    case batch::PictureFormat::tiff: return {"TIFF", {".tif", ".tiff"}, output};
    case batch::PictureFormat::video: break;
  }
  const bool is_lossless = output.video == VideoFormat::lossless;
  return {!output.codec.empty() ? output.codec
          : is_lossless         ? "Lossless video"
                                : "H.264 video",
          {io::traits_of(io::VideoEncoding::of(output)).fits_mp4 ? ".mp4" : ".mkv"},
          output};
}

}  // namespace

std::vector<ExportFormat> export_formats(const OutputOptions& output, const Place& place,
                                         const Result& result) {
  std::vector formats{format_for(output, place, result)};
  const auto offer = [&](auto OutputOptions::*key, auto value) {
    OutputOptions changed = output;
    changed.*key = value;
    ExportFormat format = format_for(changed, place, result);
    if (std::ranges::count(formats, format.extensions, &ExportFormat::extensions) == 0)
      formats.push_back(std::move(format));
  };
  for (const ImageFormat each : {ImageFormat::png, ImageFormat::tiff, ImageFormat::jpeg})
    offer(&OutputOptions::image, each);
  // An encoder's options are its own.
  if (!output.codec_options.empty()) return formats;
  for (const VideoFormat each : {VideoFormat::h264, VideoFormat::lossless})
    offer(&OutputOptions::video, each);
  return formats;
}

}  // namespace fourcorner::app::viewer
