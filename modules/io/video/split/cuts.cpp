#include "io/video/split/cuts.hpp"

#include <algorithm>

#include "io/video/read/frame_stamps.hpp"
#include "io/video/read/nal_units.hpp"

namespace fourcorner::io {
namespace {

/// Returns whether the codec's key frames are independent of all that came before them.
bool can_be_cut(AVCodecID id) {
  constexpr std::array predicted{AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_VP8,
                                 AV_CODEC_ID_VP9,  AV_CODEC_ID_AV1,  AV_CODEC_ID_MPEG2VIDEO,
                                 AV_CODEC_ID_MPEG4};
  constexpr std::array whole{AV_CODEC_ID_FFV1,    AV_CODEC_ID_PRORES,  AV_CODEC_ID_DNXHD,
                             AV_CODEC_ID_DVVIDEO, AV_CODEC_ID_MJPEG,   AV_CODEC_ID_HUFFYUV,
                             AV_CODEC_ID_FFVHUFF, AV_CODEC_ID_UTVIDEO, AV_CODEC_ID_V210,
                             AV_CODEC_ID_RAWVIDEO};
  return std::count(predicted.begin(), predicted.end(), id) +
             std::count(whole.begin(), whole.end(), id) >
         0;
}

}  // namespace

CutFinder::CutFinder(const std::string& path, std::int64_t first, std::int64_t spacing)
    : demuxer_(path),
      first_(first),
      spacing_(spacing),
      has_ended_(!can_be_cut(video_.codecpar->codec_id)) {
  if (Timeline::may_leap(demuxer_)) return;
  for (AVStream* stream : demuxer_.streams()) {
    if (stream != &video_) stream->discard = AVDISCARD_ALL;
  }
}

std::optional<Cut> CutFinder::find(std::size_t number, std::int64_t limit) {
  while (cuts_.size() < number && !has_ended_ && frames_ < limit) read_packet();
  return cuts_.size() < number ? std::nullopt : std::optional(cuts_[number - 1]);
}

void CutFinder::read_packet() {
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

bool CutFinder::stands_alone(const AVPacket& packet) {
  const std::vector<NalUnit> units = nal_units_of(*video_.codecpar, packet);
  const auto has = [&](NalUnit::Kind kind) {
    return std::any_of(units.begin(), units.end(),
                       [&](const NalUnit& unit) { return unit.kind == kind; });
  };
  const bool has_parameters = has(NalUnit::Kind::parameters);
  has_parameters_in_band_ = has_parameters_in_band_ || (has_parameters && frames_ > 0);
  // H.264's other key frames only promise that the picture will recover.
  return (has_parameters || !has_parameters_in_band_) &&
         (video_.codecpar->codec_id != AV_CODEC_ID_H264 || has(NalUnit::Kind::idr_slice));
}

void CutFinder::accept_candidate() {
  while (candidate_ && (std::ssize(cuts_) + 1) * spacing_ <= candidate_->index)
    cuts_.push_back(*candidate_);
  candidate_.reset();
}

}  // namespace fourcorner::io
