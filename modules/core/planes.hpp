#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>

#include "core/volume_backend.hpp"

namespace fourcorner {

/// A volume of one channel, wherever it is kept.
class Planes {
 public:
  Planes(Lengths lengths, int depth) : size(lengths), sample_depth(depth) {}
  virtual ~Planes() = default;

  virtual cv::Mat read(int plane, cv::Range rows) const = 0;
  virtual void write(int plane, int top, const cv::Mat& rows) = 0;
  /// Returns an image to fill and then to write. If it is the plane itself, writing costs nothing.
  virtual cv::Mat room_for(int /*plane*/) { return {cv::Size(size[2], size[1]), sample_depth}; }

  Lengths size;
  int sample_depth;
};

/// Copies the samples only if they have another depth.
inline cv::Mat in_depth(const cv::Mat& samples, int depth) {
  if (samples.depth() == depth) return samples;
  cv::Mat converted;
  samples.convertTo(converted, depth);
  return converted;
}

using MakePlanes = std::function<std::shared_ptr<Planes>(Lengths size, int depth)>;

class PlanesInMemory final : public Planes {
 public:
  explicit PlanesInMemory(const cv::Mat& volume)
      : Planes({volume.size[0], volume.size[1], volume.size[2]}, volume.depth()), array(volume) {}

  cv::Mat read(int plane, cv::Range rows) const override {
    return {rows.size(), size[2], sample_depth, const_cast<uchar*>(array.ptr(plane, rows.start)),
            array.step[1]};
  }
  void write(int plane, int top, const cv::Mat& rows) override {
    rows.copyTo(read(plane, {top, top + rows.rows}));
  }
  cv::Mat room_for(int plane) override { return read(plane, {0, size[1]}); }

  cv::Mat array;
};

}  // namespace fourcorner
