#pragma once

// The images that settings name.

#include "fourcorner/processor.hpp"

namespace fourcorner {

struct NamedImage {
  std::vector<std::vector<cv::Mat>> channels;  ///< The planes of each.
  VoxelSize voxel{};

  /// Throws InputError for a stack.
  const cv::Mat& single() const;
};

/// Transforms come as one image, with the `TransformColumns`.
enum class Named { image, transforms };

/// Throws InputError if there is none.
using NamedImages = std::function<NamedImage(const std::string& path, Named kind)>;

NamedImages images_from(ImageLookup lookup);

/// Calls `use` with the image, and blames `key` for whatever is wrong with it.
template <class Use>
auto with_image(const NamedImages& images, const std::string& key, const std::string& path, Use use,
                Named kind = Named::image) {
  try {
    return use(images(path, kind));
  } catch (const InputError& error) {
    throw SettingsError(key, path + ": " + error.what());
  }
}

/// The sum of the colour channels.
cv::Mat1d brightness(const cv::Mat& image);
/// The grey that filters and features see.
cv::Mat1f grey_of(const cv::Mat& image);

}  // namespace fourcorner
