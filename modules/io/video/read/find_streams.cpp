#include "io/video/read/find_streams.hpp"

#include <sys/stat.h>

#include <mutex>
#include <vector>

#include "core/lru_cache.hpp"

namespace fourcorner::io::ffmpeg {
namespace {

int look_at_streams(AVFormatContext& demuxer, int known_stream) {
  std::vector<AVDictionary*> options(demuxer.nb_streams);
  for (AVDictionary*& each : options)
    av_dict_set_int(&each, "log_level_offset", below_any_log_level, 0);
  if (known_stream >= 0) av_dict_set(&options[known_stream], "skip_frame", "all", 0);
  const int status = avformat_find_stream_info(&demuxer, options.data());
  for (AVDictionary*& each : options) av_dict_free(&each);
  return status;
}

/// What only decoding tells of a file's video.
struct KnownVideo {
  std::mutex mutex;
  int stream = -1;
  std::unique_ptr<AVCodecParameters, FreeByAddress<avcodec_parameters_free>> parameters{
      allocated(avcodec_parameters_alloc())};
  AVRational frame_rate{};
};

std::shared_ptr<KnownVideo> known_video_of(const struct stat& file) {
  using Identity = std::tuple<dev_t, ino_t, off_t, time_t, long>;
  static std::mutex mutex;
  static LruCache<Identity, KnownVideo> latest(32, SIZE_MAX);
  const std::lock_guard lock(mutex);
  return latest.get(
      Identity{file.st_dev, file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec},
      0, [] { return std::make_shared<KnownVideo>(); });
}

}  // namespace

int find_streams(AVFormatContext& demuxer) { return look_at_streams(demuxer, -1); }

int find_streams_of_file(AVFormatContext& demuxer, const std::filesystem::path& path) {
  // In other formats, the look also settles how the packets get their times.
  struct stat file {};
  if (av_match_name("mp4", demuxer.iformat->name) == 0 || stat(path.c_str(), &file) != 0)
    return find_streams(demuxer);
  const std::shared_ptr<KnownVideo> known = known_video_of(file);
  const std::lock_guard lock(known->mutex);
  if (known->stream < 0 || known->stream >= static_cast<int>(demuxer.nb_streams)) {
    const int status = find_streams(demuxer);
    const int best = av_find_best_stream(&demuxer, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
    if (status < 0 || best < 0) return status;
    AVStream& video = *demuxer.streams[best];
    known->frame_rate = av_guess_frame_rate(&demuxer, &video, nullptr);
    if (video.codecpar->format >= 0 &&
        avcodec_parameters_copy(known->parameters.get(), video.codecpar) >= 0)
      known->stream = best;
    return status;
  }
  AVStream& video = *demuxer.streams[known->stream];
  const auto recall = [&] {
    video.r_frame_rate = known->frame_rate;
    return avcodec_parameters_copy(video.codecpar, known->parameters.get());
  };
  // The look ends as soon as it has the parameters, and then writes its idle decoder's over them.
  int status = recall();
  if (status >= 0) status = look_at_streams(demuxer, known->stream);
  return status < 0 ? status : recall();
}

}  // namespace fourcorner::io::ffmpeg
