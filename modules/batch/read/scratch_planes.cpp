#include "batch/read/scratch_planes.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <mutex>

#include "core/frame_pool.hpp"
#include "fourcorner/error.hpp"
#include "io/atomic_file.hpp"

namespace fourcorner::batch {
namespace {

class ScratchFile {
 public:
  explicit ScratchFile(const std::filesystem::path& folder) : folder_(folder) {
    std::string name = folder / ".volume-XXXXXX.part";
    descriptor_ = mkostemps(name.data(), 5, O_CLOEXEC);
    if (descriptor_ < 0) fail();
    unlink(name.c_str());
  }
  ~ScratchFile() { close(descriptor_); }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  /// The file grows as it is written, since WSL2 cannot resize one that has no name.
  off_t take(off_t bytes) {
    const std::lock_guard lock(mutex_);
    ++users_;
    end_ += bytes;
    return end_ - bytes;
  }

  /// Where the file system cannot free the middle of a file, the space is used again at the end.
  void give_back(off_t start, off_t bytes) {
    fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start, bytes);
    const std::lock_guard lock(mutex_);
    if (--users_ == 0) end_ = 0;
  }

  /// `move` is pread or pwrite.
  template <class Move>
  void transfer(Move move, const cv::Mat& rows, off_t at) const {
    const std::size_t bytes = rows.total() * rows.elemSize();
    for (std::size_t done = 0; done < bytes;) {
      const ssize_t moved =
          move(descriptor_, rows.data + done, bytes - done, at + static_cast<off_t>(done));
      if (moved <= 0) fail();
      done += moved;
    }
  }

 private:
  [[noreturn]] void fail() const {
    throw OutputError("cannot keep a volume in " + folder_.string() + ": " + system_error_text());
  }

  std::filesystem::path folder_;
  int descriptor_ = -1;
  std::mutex mutex_;
  off_t end_ = 0;
  int users_ = 0;
};

class ScratchPlanes final : public Planes {
 public:
  ScratchPlanes(std::shared_ptr<ScratchFile> file, Lengths lengths, int depth)
      : Planes(lengths, depth),
        file_(std::move(file)),
        bytes_(offset_of(lengths[0], 0)),
        start_(file_->take(bytes_)) {}
  ~ScratchPlanes() override { file_->give_back(start_, bytes_); }
  ScratchPlanes(const ScratchPlanes&) = delete;
  ScratchPlanes& operator=(const ScratchPlanes&) = delete;

  cv::Mat read(int plane, cv::Range rows) const override {
    cv::Mat band(rows.size(), size[2], sample_depth);
    file_->transfer(pread, band, start_ + offset_of(plane, rows.start));
    return band;
  }
  void write(int plane, int top, const cv::Mat& rows) override {
    file_->transfer(pwrite, rows.isContinuous() ? rows : rows.clone(),
                    start_ + offset_of(plane, top));
  }

 private:
  off_t offset_of(int plane, int row) const {
    return (off_t{plane} * size[1] + row) * size[2] * CV_ELEM_SIZE(sample_depth);
  }

  std::shared_ptr<ScratchFile> file_;
  off_t bytes_;
  off_t start_;
};

class PooledPlanes final : public Planes {
 public:
  PooledPlanes(FramePool& pool, Lengths lengths, int depth)
      : Planes(lengths, depth), rows_(pool.allocate({lengths[2], lengths[0] * lengths[1]}, depth)) {
    held_bytes += rows_.total() * rows_.elemSize();
  }
  ~PooledPlanes() override { held_bytes -= rows_.total() * rows_.elemSize(); }
  PooledPlanes(const PooledPlanes&) = delete;
  PooledPlanes& operator=(const PooledPlanes&) = delete;

  static bool has_room_for(Lengths size, int depth) {
    return held_bytes + voxels_in(size) * CV_ELEM_SIZE(depth) <= max_held_bytes;
  }

  cv::Mat read(int plane, cv::Range rows) const override {
    return rows_.rowRange(rows + plane * size[1]);
  }
  void write(int plane, int top, const cv::Mat& rows) override {
    rows.copyTo(read(plane, {top, top + rows.rows}));
  }
  cv::Mat room_for(int plane) override { return read(plane, {0, size[1]}); }

 private:
  static constexpr std::size_t max_held_bytes = std::size_t{256} << 20;
  /// It counts over all inputs that are being read.
  static inline std::atomic<std::size_t> held_bytes = 0;

  cv::Mat rows_;
};

}  // namespace

MakePlanes scratch_planes_in(const std::filesystem::path& folder) {
  return [pool = FramePool(), file = std::make_shared<ScratchFile>(folder)](
             Lengths size, int depth) mutable -> std::shared_ptr<Planes> {
    if (PooledPlanes::has_room_for(size, depth))
      return std::make_shared<PooledPlanes>(pool, size, depth);
    return std::make_shared<ScratchPlanes>(file, size, depth);
  };
}

}  // namespace fourcorner::batch
