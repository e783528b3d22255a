#include "io/video/write/muxer.hpp"

#include <fmt/format.h>

#include <set>

#include "core/input_file.hpp"
#include "core/text.hpp"
#include "io/video/read/demuxer.hpp"
#include "io/video/write/encoder_choice.hpp"

namespace fourcorner::io {
namespace {

/// Returns whether any of the tags is missing from MP4's usual list.
bool has_unusual_tags(const AVDictionary* tags) {
  static const std::set<std::string> usual{
      "album", "album_artist", "artist", "comment",  "composer",     "copyright", "creation_time",
      "date",  "description",  "genre",  "location", "location-eng", "timecode",  "title"};
  for (const AVDictionaryEntry* tag = nullptr;
       (tag = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX)) != nullptr;) {
    if (!usual.contains(lower_case(tag->key))) return true;
  }
  return false;
}

/// Above this rate, the milliseconds that both containers count in by default are too coarse.
constexpr double fastest_usual_rate = 500;

}  // namespace

AVRational picture_time_base(double frame_rate) {
  constexpr int usual = 120000;
  if (frame_rate <= fastest_usual_rate) return {1, usual};
  const int rate = av_d2q(frame_rate, 1 << 24).num;
  return {1, rate * (usual / rate + 1)};
}

Muxer::Muxer(AtomicFile& file, const VideoSettings& settings)
    : file_(file),
      settings_(settings),
      is_mp4_(traits_of(encoder_for(settings.encoding, file), settings.encoding).fits_mp4),
      is_fast_(settings.frame_rate > fastest_usual_rate) {
  AVFormatContext* muxer = nullptr;
  check(avformat_alloc_output_context2(&muxer, nullptr, is_mp4() ? "mp4" : "matroska", nullptr));
  context_.reset(muxer);
  muxer->flags |= AVFMT_FLAG_BITEXACT;
  // Only then does MP4 state a projection or a stereo layout.
  muxer->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
  // Pictures pile up in memory for this long while a subtitle stream has nothing to say.
  muxer->max_interleave_delta = 2 * AV_TIME_BASE;
  check(avio_open(&muxer->pb, ("file:" + file.temporary_path().string()).c_str(), AVIO_FLAG_WRITE));
}

AVStream& Muxer::add_stream() {
  last_stamps_.push_back(AV_NOPTS_VALUE);
  return *ffmpeg::allocated(avformat_new_stream(context_.get(), nullptr));
}

void Muxer::start() {
  ffmpeg::Dictionary options;
  std::string flags = has_unusual_tags(context_->metadata) ? "+use_metadata_tags" : "";
  if (settings_.is_recording) flags += "+frag_custom+empty_moov+default_base_moof";
  if (!flags.empty()) options.set("movflags", flags);
  if (is_fast_) {
    options.set("movie_timescale", std::to_string(picture_time_base(settings_.frame_rate).den));
    options.set("write_crc32", "0");
  }
  const int status = avformat_write_header(context_.get(), options.address());
  if (status == AVERROR(EINVAL)) {
    file_.fail(fmt::format("{} cannot hold these streams, of which the first is {}",
                           is_mp4() ? "MP4" : "Matroska",
                           avcodec_get_name(context_->streams[0]->codecpar->codec_id)));
  }
  check(status);
  if (is_mp4() || !is_fast_) return;
  for (unsigned i = 0; i < context_->nb_streams; ++i)
    context_->streams[i]->time_base = ffmpeg::microseconds;
}

/// Matroska can count in any unit, but FFmpeg always states milliseconds, whatever it is given.
void Muxer::state_microseconds() {
  if (is_mp4() || !is_fast_) return;
  using namespace std::string_view_literals;
  constexpr std::string_view a_million_nanoseconds = "\x2A\xD7\xB1\x83\x0F\x42\x40"sv;
  constexpr std::string_view a_thousand_nanoseconds = "\x2A\xD7\xB1\x83\x00\x03\xE8"sv;
  const std::string head = InputFile(file_.temporary_path()).read(4096);
  if (head.find(a_thousand_nanoseconds) != std::string::npos) return;
  const std::size_t at = head.find(a_million_nanoseconds);
  if (at == std::string::npos) file_.fail("this FFmpeg cannot write Matroska at such a rate");
  file_.overwrite(at, a_thousand_nanoseconds);
}

void Muxer::write(AVPacket& packet, AVRational time_base, const AVStream& stream) {
  av_packet_rescale_ts(&packet, time_base, stream.time_base);
  std::int64_t& last = last_stamps_[stream.index];
  if (packet.dts == AV_NOPTS_VALUE) packet.dts = packet.pts;
  // The missing time is the least of all integers.
  if (packet.dts == AV_NOPTS_VALUE && last == AV_NOPTS_VALUE) packet.dts = 0;
  last = packet.dts = std::max(packet.dts, last + 1);
  packet.pts = std::max(packet.pts, packet.dts);
  packet.stream_index = stream.index;
  packet.pos = -1;
  check(av_interleaved_write_frame(context_.get(), &packet));
}

void Muxer::flush() {
  check(av_write_frame(context_.get(), nullptr));
  avio_flush(context_->pb);
  check(context_->pb->error);
  state_microseconds();
}

void Muxer::finish() {
  check(av_write_trailer(context_.get()));
  check(avio_closep(&context_->pb));
  state_microseconds();
  if (!is_mp4() && !settings_.encoding.codec.empty()) check_readable();
}

/// Matroska takes some codecs, but drops their name or what their decoders need.
void Muxer::check_readable() const {
  try {
    const ffmpeg::Demuxer written(file_.temporary_path());
    ffmpeg::open_decoder(written.video());
  } catch (const InputError& error) {
    file_.fail(fmt::format("Matroska cannot hold {} so that it can be read again ({})",
                           settings_.encoding.codec, error.what()));
  }
}

}  // namespace fourcorner::io
