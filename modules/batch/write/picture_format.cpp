#include "batch/write/picture_format.hpp"

#include "io/file_format.hpp"
#include "io/sinks.hpp"

namespace fourcorner::batch {
namespace {

/// `automatic` for the formats that are not written.
ImageFormat format_of(const Job& job) {
  if (job.kind != io::InputKind::file) return ImageFormat::automatic;
  return io::format_of(job.input).written_as;
}

bool has_floats(Product product, const Result& first) {
  return product == Product::filtered && first.filtered.depth() > CV_16U;
}

/// What only TIFF can hold; null if there is nothing.
const char* need_for_tiff(ImageFormat wanted, Product product, const SourceInfo& source,
                          const Result& first) {
  const cv::Size size = first.input.size();
  if (source.frame_count != 1) return "several pages";
  if (has_floats(product, first)) return "floats";
  if (product == Product::filtered && first.info.bands.present) return "bands";
  if (wanted == ImageFormat::jpeg && std::max(size.width, size.height) > io::max_jpeg_side)
    return "such a size";
  return nullptr;
}

}  // namespace

PictureFormat choose_format(const OutputOptions& output, Product product, const Job& job,
                            const SourceInfo& source, const Result& first, Warnings& warnings) {
  if (source.frame_rate > 0) {
    if (!has_floats(product, first)) return PictureFormat::video;
    warnings.left_behind("the frames' times and any sound, since floats are written as TIFF");
    return PictureFormat::tiff;
  }
  ImageFormat wanted = output.image;
  if (wanted == ImageFormat::same) {
    wanted = format_of(job);
    if (wanted == ImageFormat::automatic)
      warnings.add(codes::converted,
                   "its own format is not written, so the result is a PNG or a TIFF");
  } else if (wanted == ImageFormat::automatic && product == Product::filtered &&
             format_of(job) == ImageFormat::tiff) {
    wanted = ImageFormat::tiff;
  }
  if (wanted == ImageFormat::tiff) return PictureFormat::tiff;
  if (const char* need = need_for_tiff(wanted, product, source, first)) {
    if (wanted != ImageFormat::automatic)
      warnings.add(codes::converted,
                   std::string("the result is a TIFF, since only that can hold ") + need);
    return PictureFormat::tiff;
  }
  return wanted == ImageFormat::jpeg ? PictureFormat::jpeg : PictureFormat::png;
}

}  // namespace fourcorner::batch
