#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "io/plugins.hpp"

namespace fourcorner::io {

/// A key frame from which decoding gives the very frames that it gives from the start.
struct Cut {
  std::int64_t index = 0;
  std::int64_t stamp = 0;
  std::int64_t position = 0;  ///< Its packet starts at this byte of the file.
  int bytes = 0;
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

/// Like `split_video`, into parts of at least so many `frames`.
std::unique_ptr<VideoParts> split_every(std::int64_t frames, std::int64_t most_parts,
                                        const std::filesystem::path& path,
                                        const Decoding& decoding);
/// Gives the frames in order, from `decoding.decoders` parts that are read side by side. Returns
/// null if the file cannot be split.
std::unique_ptr<Source> read_parts_in_turn(const std::filesystem::path& path,
                                           const Decoding& decoding);

// These fill the VideoPlugin, which describes them.
bool holds_video(const std::filesystem::path& path);
std::unique_ptr<Source> open_video(const std::filesystem::path& path, const Decoding& decoding);
std::unique_ptr<Source> open_stream(const std::string& url, const Decoding& decoding);
std::unique_ptr<VideoParts> split_video(const std::filesystem::path& path,
                                        const Decoding& decoding);
std::unique_ptr<PictureSink> make_video_sink(AtomicFile& file, const VideoSettings& settings);

using ReadAt = std::function<std::string(std::uint64_t at, std::size_t count)>;

/// Says so if an MP4, AVI, Matroska, WMV or GIF file is shorter than its own headers state, and is
/// otherwise "". Demuxers take such a file for a shorter video.
std::string container_shortfall(const std::filesystem::path& path);
/// `read_at` may give nothing for the parts that it cannot reach.
std::string container_shortfall(std::uint64_t file_bytes, const ReadAt& read_at);

}  // namespace fourcorner::io
