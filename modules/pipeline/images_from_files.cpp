// The engine knows no file format. So the calls that read the images that settings name are defined
// here, where the engine meets the readers.

#include "pipeline/images_from_files.hpp"

#include "core/frame_pool.hpp"
#include "core/frame_rules.hpp"
#include "engine/processor_access.hpp"
#include "engine/processor_feature2d.hpp"
#include "engine/volume/whole_array.hpp"
#include "fourcorner/feature2d.hpp"
#include "io/drawing.hpp"
#include "io/inputs.hpp"
#include "io/tables.hpp"

namespace fourcorner {

NamedImage read_named_image(const std::string& path, Named kind) {
  if (kind == Named::transforms) return {{{io::read_transforms(path)}}};
  const std::string file = std::filesystem::absolute(path);
  if (io::kind_of(file) == io::InputKind::folder)
    throw InputError("expected an image, not a folder");
  const auto source = io::open_source(file, {}, io::ErrorText::cause);
  if (source->info().frame_rate > 0 && source->info().frame_count != 1)
    throw InputError("expected a single image or a stack, not a video");
  FramePool pool;
  NamedImage image;
  for (Frame frame; source->read(frame, pool); frame = {}) {
    check_frame(frame);
    const auto channel = static_cast<std::size_t>(frame.info.place.channel);
    // ImageJ calls the planes of a plain stack frames as often as slices.
    if (frame.info.planes > 1 && frame.info.place.time > 0) continue;
    if (image.channels.size() <= channel) image.channels.resize(channel + 1);
    image.channels[channel].push_back(io::with_black_at_zero(frame.image, frame.info));
    image.voxel = frame.info.voxel;
  }
  if (image.channels.empty() || std::any_of(image.channels.begin(), image.channels.end(),
                                            [](const auto& planes) { return planes.empty(); }))
    throw InputError("it lacks some of its planes");
  return image;
}

Processor::Processor(const Options& options)
    : Processor(ProcessorAccess::make(options, read_named_image)) {}

cv::Ptr<cv::Feature2D> create_detector(const FeatureOptions& features, BackendChoice backend) {
  return cv::makePtr<ProcessorFeature2D>(
      features, backend, [](const std::string& path) { return read_named_image(path).single(); });
}

cv::Mat filter_volume(const cv::Mat& volume, const Options& options, const VolumeRequest& request) {
  return ArrayFilter(options, request.lookup ? images_from(request.lookup) : read_named_image)
      .apply(volume, request);
}

}  // namespace fourcorner
