#pragma once

#include <optional>
#include <vector>

#include "io/inputs.hpp"
#include "io/video/timeline.hpp"

namespace fourcorner::io {

/// A key frame from which decoding gives the very frames that it gives from the start.
struct Cut {
  std::int64_t index = 0;
  std::int64_t stamp = 0;
  std::int64_t position = 0;  ///< Its packet starts at this byte of the file.
  int bytes = 0;
};

/// Reads a video's packets, without decoding them, as far as it is asked. Its answers depend on the
/// file alone.
class CutFinder {
 public:
  /// `first` is the stamp of frame 0.
  CutFinder(const std::string& path, std::int64_t first, std::int64_t spacing);

  /// Returns the first cut from frame `number * spacing` on (`number` > 0). Gives up at `limit`.
  std::optional<Cut> find(std::size_t number, std::int64_t limit = INT64_MAX);

 private:
  void read_packet();
  bool stands_alone(const AVPacket& packet);
  void accept_candidate();

  ffmpeg::Demuxer demuxer_;
  const AVStream& video_ = demuxer_.video();
  Timeline timeline_{demuxer_, video_};
  ffmpeg::Packet packet_{ffmpeg::allocated(av_packet_alloc())};
  std::int64_t first_;
  std::int64_t spacing_;
  std::vector<Cut> cuts_;
  std::optional<Cut> candidate_;
  std::int64_t frames_ = 0;
  bool has_parameters_in_band_ = false;
  bool has_ended_ = false;
};

/// A video file that can be entered at a cut.
class CuttableSource : public Source {
 public:
  /// Decodes the first frame, if that is not done yet.
  virtual std::optional<std::int64_t> first_stamp() = 0;
  /// Makes the cut the next frame to be read. After false, this source is of no more use.
  virtual bool enter(const Cut& cut) = 0;
  /// Returns whether the cut was the frame last read, and `enter` would have led to the same state.
  virtual bool has_reached(const Cut& cut) const = 0;
};

/// If it decodes on the GPU, the caller must hold a `pause_recording` whenever it uses the source.
std::unique_ptr<CuttableSource> open_cuttable(const std::filesystem::path& path,
                                              const Decoding& decoding);

}  // namespace fourcorner::io
