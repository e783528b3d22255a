#include "io/video/split/video_parts.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "io/video/read/nal_units.hpp"
#include "io/video/read/sources.hpp"
#include "io/video/timeline.hpp"

namespace fourcorner::io {
namespace {

/// Encoders put a key frame about this often anyway.
constexpr std::int64_t usual_part_frames = 240;
constexpr std::int64_t max_parts = 1000;
constexpr const char* bad_cut = "the video cannot be split at its key frames";

/// Returns whether the codec's key frames are independent of all that came before them.
bool can_be_cut(AVCodecID id) {
  constexpr std::array known{AV_CODEC_ID_H264,    AV_CODEC_ID_HEVC,    AV_CODEC_ID_VP8,
                             AV_CODEC_ID_VP9,     AV_CODEC_ID_AV1,     AV_CODEC_ID_MPEG2VIDEO,
                             AV_CODEC_ID_MPEG4,   AV_CODEC_ID_FFV1,    AV_CODEC_ID_PRORES,
                             AV_CODEC_ID_DNXHD,   AV_CODEC_ID_DVVIDEO, AV_CODEC_ID_MJPEG,
                             AV_CODEC_ID_HUFFYUV, AV_CODEC_ID_FFVHUFF, AV_CODEC_ID_UTVIDEO,
                             AV_CODEC_ID_V210,    AV_CODEC_ID_RAWVIDEO};
  return std::ranges::count(known, id) > 0;
}

/// Reads a video's packets, without decoding them, as far as it is asked. Its answers depend on the
/// file alone.
class CutFinder {
 public:
  /// `first` is the stamp of frame 0.
  CutFinder(const std::string& path, std::int64_t first, std::int64_t spacing)
      : demuxer_(path),
        first_(first),
        spacing_(spacing),
        has_ended_(!can_be_cut(video_.codecpar->codec_id)) {
    if (!Timeline::may_leap(demuxer_)) demuxer_.keep_only(video_.index);
  }

  /// Returns the first cut from frame `number * spacing` on (`number` > 0). Gives up at `limit`.
  std::optional<Cut> find(std::size_t number, std::int64_t limit = INT64_MAX) {
    while (cuts_.size() < number && !has_ended_ && frames_ < limit) read_packet();
    return cuts_.size() < number ? std::nullopt : std::optional(cuts_[number - 1]);
  }

 private:
  void read_packet() {
    AVPacket& packet = *packet_;
    if (demuxer_.read(packet) < 0) {
      has_ended_ = true;
      return accept_candidate();
    }
    const std::int64_t shown_before = timeline_.last_shown();
    timeline_.mend(packet);
    if (packet.stream_index != video_.index || packet.size == 0) return;
    // Beyond any of these, a stamp no longer names a frame, or the file's header no longer holds.
    has_ended_ = packet.pts == AV_NOPTS_VALUE || timeline_.restarts() > 0 ||
                 (frames_ > 0 &&
                  av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr);
    if (has_ended_) return;
    const bool is_entry = (packet.flags & AV_PKT_FLAG_KEY) != 0 && stands_alone(packet);
    if (!is_shown(packet, video_, first_)) return;
    if (candidate_) {
      // Frames that are shown before a key frame may follow it in the file, by up to this many.
      constexpr int max_reordering = 32;
      if (packet.pts < candidate_->stamp) ++candidate_->index;
      if (frames_ > candidate_->index + max_reordering) accept_candidate();
    } else if (is_entry && packet.pts > shown_before &&
               frames_ >= (std::ssize(cuts_) + 1) * spacing_) {
      candidate_ = {frames_, packet.pts, packet.pos, packet.size};
    }
    ++frames_;
  }

  bool stands_alone(const AVPacket& packet) {
    const std::vector<NalUnit> units = nal_units_of(*video_.codecpar, packet);
    const auto has = [&](NalUnit::Kind kind) {
      return std::ranges::count(units, kind, &NalUnit::kind) > 0;
    };
    const bool has_parameters = has(NalUnit::Kind::parameters);
    has_parameters_in_band_ = has_parameters_in_band_ || (has_parameters && frames_ > 0);
    // H.264's other key frames only promise that the picture will recover.
    return (has_parameters || !has_parameters_in_band_) &&
           (video_.codecpar->codec_id != AV_CODEC_ID_H264 || has(NalUnit::Kind::idr_slice));
  }

  void accept_candidate() {
    while (candidate_ && (std::ssize(cuts_) + 1) * spacing_ <= candidate_->index)
      cuts_.push_back(*candidate_);
    candidate_.reset();
  }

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

class FileParts final : public VideoParts {
 public:
  FileParts(std::filesystem::path path, Decoding decoding, SourceInfo info,
            std::int64_t first_stamp, std::int64_t spacing)
      : path_(std::move(path)),
        decoding_(std::move(decoding)),
        info_(info),
        first_stamp_(first_stamp),
        spacing_(spacing) {}
  ~FileParts() override { close(); }

  SourceInfo info() const override { return info_; }
  int count() const override { return static_cast<int>(info_.frame_count / spacing_); }
  std::optional<std::int64_t> first_frame_of(int part) override {
    const std::optional<Cut> start = start_of(part);
    return start ? std::optional(start->index) : std::nullopt;
  }
  std::unique_ptr<Source> open(int part, int max_open, int beyond) override;

  void close() override {
    const std::scoped_lock lock(mutex_, finder_mutex_);
    const auto pause = pause_recording(true);
    is_closed_ = true;
    idle_.clear();
    finder_.reset();
  }

  std::shared_ptr<void> pause_recording(bool is_long) const {
    return decoding_.on_gpu ? decoding_.on_gpu->pause_recording(is_long) : nullptr;
  }

  /// Starting one of the GPU's decoders takes as long as decoding a hundred frames, so they are
  /// used again.
  void give_back(std::unique_ptr<CuttableSource> source, bool is_sound) {
    const std::lock_guard lock(mutex_);
    --open_count_;
    has_room_.notify_all();
    if (is_sound && !is_closed_) return idle_.push_back(std::move(source));
    const auto pause = pause_recording(true);
    source.reset();
  }

 private:
  std::optional<Cut> start_of(int part) {
    if (part == 0) return Cut{};
    if (part >= count()) return std::nullopt;
    const std::lock_guard lock(finder_mutex_);
    if (!finder_) finder_.emplace(path_, first_stamp_, spacing_);
    return finder_->find(part);
  }

  /// Returns an idle source, or null if the caller must open one.
  std::unique_ptr<CuttableSource> borrow(bool may_be_used, int max_open) {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return open_count_ < max_open; });
    ++open_count_;
    if (!may_be_used || idle_.empty()) return nullptr;
    std::unique_ptr<CuttableSource> source = std::move(idle_.back());
    idle_.pop_back();
    return source;
  }

  std::filesystem::path path_;
  Decoding decoding_;
  SourceInfo info_;
  std::int64_t first_stamp_;
  std::int64_t spacing_;
  std::mutex finder_mutex_;
  std::optional<CutFinder> finder_;
  std::mutex mutex_;  ///< It guards the members below.
  std::condition_variable has_room_;
  std::vector<std::unique_ptr<CuttableSource>> idle_;
  int open_count_ = 0;
  bool is_closed_ = false;
};

class NoFrames final : public Source {
 public:
  bool read(Frame& /*frame*/, ImageAllocator& /*allocator*/) override { return false; }
};

class Part final : public Source {
 public:
  Part(FileParts& parts, std::unique_ptr<CuttableSource> source, std::optional<Cut> end, int beyond)
      : parts_(parts), source_(std::move(source)), end_(end), beyond_(beyond) {}
  ~Part() override { parts_.give_back(std::move(source_), is_complete_); }

  void start(const std::filesystem::path& path, const Decoding& decoding, const Cut& cut) {
    const auto pause = parts_.pause_recording(!source_);
    if (!source_) source_ = open_cuttable(path, decoding);
    if (cut.index > 0 && !source_->enter(cut)) throw InputError(bad_cut);
  }

  SourceInfo info() const override { return parts_.info(); }
  std::vector<Diagnostic> diagnostics() const override { return source_->diagnostics(); }

  /// The packets gave the next part its first number, and the decoder must bear that out.
  bool read(Frame& frame, ImageAllocator& allocator) override {
    if (is_complete_) return false;
    const auto pause = parts_.pause_recording(false);
    const bool has_frame = source_->read(frame, allocator);
    if (!end_ || (has_passed_end_ && !has_frame)) return has_frame;
    if (!has_frame || (frame.index == end_->index) != source_->has_reached(*end_))
      throw InputError(bad_cut);
    has_passed_end_ = frame.index >= end_->index;
    is_complete_ = frame.index == end_->index + beyond_;
    return true;
  }

 private:
  FileParts& parts_;
  std::unique_ptr<CuttableSource> source_;
  std::optional<Cut> end_;
  int beyond_;
  bool has_passed_end_ = false;
  bool is_complete_ = false;
};

std::unique_ptr<Source> FileParts::open(int part, int max_open, int beyond) {
  const std::optional<Cut> start = start_of(part);
  const std::optional<Cut> end = start_of(part + 1);
  if (!start || (end && end->index == start->index)) return std::make_unique<NoFrames>();
  auto source = std::make_unique<Part>(*this, borrow(part > 0, max_open), end, beyond);
  source->start(path_, decoding_, *start);
  return source;
}

}  // namespace

std::unique_ptr<VideoParts> split_every(std::int64_t frames, std::int64_t most_parts,
                                        const std::filesystem::path& path,
                                        const Decoding& decoding) {
  const std::unique_ptr<CuttableSource> whole = open_cuttable(path, {decoding.options});
  const SourceInfo info = whole->info();
  const std::int64_t spacing = std::max(frames, info.frame_count / most_parts);
  if (info.frame_rate == 0 || info.frame_count < 2 * spacing) return nullptr;
  const std::optional<std::int64_t> first = whole->first_stamp();
  if (!first || !CutFinder(path, *first, spacing).find(1, 8 * spacing)) return nullptr;
  return std::make_unique<FileParts>(path, decoding, info, *first, spacing);
}

std::unique_ptr<VideoParts> split_video(const std::filesystem::path& path,
                                        const Decoding& decoding) {
  return split_every(usual_part_frames, max_parts, path, decoding);
}

}  // namespace fourcorner::io
