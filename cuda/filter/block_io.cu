#include "algo/bridge.hpp"
#include "algo/mat_view.hpp"
#include "core/frame_rules.hpp"
#include "cuda/filter/block_io.hpp"
#include "cuda/filter/executor.cuh"
#include "cuda/runtime/scopes.hpp"
#include "filter/pixel_ops.hpp"

namespace fourcorner::gpu {
namespace block_io {

/// A box of planes that lie one below the other. Kernels go over its rows, plane after plane.
struct Box {
  algo::Channel first;  ///< This is the box's part of the first plane.
  int planes;
  int plane_rows;  ///< The planes start this many rows apart.

  algo::Extent rows() const { return {first.size.width, first.size.height * planes}; }
  __device__ int row(int y, int z) const { return z * plane_rows + y; }
  __device__ int row(int index) const {
    return row(index % first.size.height, index / first.size.height);
  }
  __device__ float at(int x, int index) const {
    return static_cast<float>(filter::load(first, x, row(index)));
  }
  __device__ float* floats(int index) const {
    return static_cast<float*>(first.data) + row(index) * first.row_stride;
  }

  Box part(Lengths start, Lengths size) const {
    algo::Channel moved = first;
    const std::ptrdiff_t samples =
        (std::ptrdiff_t{start[0]} * plane_rows + start[1]) * first.row_stride + start[2];
    moved.data = static_cast<std::byte*>(first.data) + (samples << static_cast<int>(first.depth));
    moved.size = {size[2], size[1]};
    return {moved, size[0], plane_rows};
  }
};

Box box_of(const void* data, Lengths size, int depth) {
  return {{const_cast<void*>(data), {size[2], size[1]}, size[2], 1, algo::depth_of_type(depth)},
          size[0],
          size[1]};
}

struct Tally {
  SampleSums sums;
  bool has_holes = false;
  bool has_faults = false;

  FOURCORNER_HD Tally operator+(const Tally& other) const {
    return {{algo::lesser(sums.low, other.sums.low), algo::greater(sums.high, other.sums.high),
             sums.sum + other.sums.sum, sums.count + other.sums.count,
             sums.negatives + other.sums.negatives},
            has_holes || other.has_holes,
            has_faults || other.has_faults};
  }
};

void copy(Executor& executor, Box from, Box to) {
  executor.for_each(from.rows(), [=] __device__(int x, int y) {
    filter::store(to.first, x, to.row(y), filter::load(from.first, x, from.row(y)));
  });
}

void tally(Executor& executor, Box box, algo::VolumeHoles is_hole, Tally* total) {
  executor.reduce(
      box.rows(),
      [=] __device__(int x, int y) {
        const float value = box.at(x, y);
        if (is_hole(value)) return Tally{{}, true, false};
        return Tally{{value, value, value, 1, value < 0 ? 1.0 : 0.0},
                     false,
                     !(std::abs(value) <= algo::largest_filtered_float)};
      },
      total);
}

/// Fills `to` with the samples from `start` on, and wraps round at the far faces. Unless `planes`
/// is null, it has the one to read for each.
void gather(Executor& executor, Box from, int3 start, const int* planes, Box to) {
  executor.for_each(to.rows(), [=] __device__(int x, int y) {
    const int rows = to.first.size.height;
    const int plane = algo::wrap_index(start.z + y / rows, from.planes);
    const int row = from.row(algo::wrap_index(start.y + y % rows, from.first.size.height),
                             planes != nullptr ? planes[plane] : plane);
    to.floats(y)[x] = static_cast<float>(
        filter::load(from.first, algo::wrap_index(start.x + x, from.first.size.width), row));
  });
}

/// A row that is all holes repeats the one above, or the first with data.
void bridge(Executor& executor, Box box, algo::VolumeHoles is_hole, bool* has_data) {
  const algo::Extent plane = box.first.size;
  executor.for_each({plane.height, box.planes}, [=] __device__(int y, int z) {
    const int index = z * plane.height + y;
    has_data[index] = algo::bridge_row(box.floats(index), plane.width, is_hole);
  });
  executor.for_each({plane.width, box.planes}, [=] __device__(int x, int z) {
    const int top = z * plane.height;
    int last = 0;
    while (last < plane.height && !has_data[top + last]) ++last;
    for (int y = 0; y < plane.height; ++y) {
      if (has_data[top + y]) {
        last = y;
      } else {
        box.floats(top + y)[x] = last < plane.height ? box.floats(top + last)[x] : 0;
      }
    }
  });
}

/// Stores the filtered samples, but leaves the holes as they are.
void put_back(Executor& executor, Box from, algo::VolumeHoles is_hole, Box to) {
  executor.for_each(to.rows(), [=] __device__(int x, int y) {
    if (!is_hole(to.at(x, y))) filter::store(to.first, x, to.row(y), from.floats(y)[x]);
  });
}

class DeviceBlockIo : public BlockIo {
 public:
  DeviceBlockIo(int /*device*/, const Block& block, const DeviceVolume& volume,
                const VolumeScope& scope)
      : block_(block),
        volume_(volume),
        region_(scope.region),
        is_hole_{scope.has_nan_holes, static_cast<float>(scope.no_data), scope.has_fill_holes} {}
  /// However the work ended, the caller's arrays are then its own again.
  ~DeviceBlockIo() override { block_.executor.stream().synchronize_unchecked(); }

  std::optional<SampleSums> start(const std::function<bool()>& goes_on) override {
    const DeviceScope scope(block_.device);
    block_.executor.stream().follow(static_cast<cudaStream_t>(volume_.stream));
    copy(block_.executor, whole_in_, whole_out_);
    Tally total = tally_of(in_, is_hole_);
    if (total.has_faults) throw_non_finite_volume(is_hole_.by_nan);
    has_holes_ = total.has_holes;
    if (!has_holes_) return total.sums;
    const DeviceBuffer<float> values(region_.area());
    const Box plane = box_of(values.data(), {1, region_.height, region_.width}, CV_32F);
    total = {};
    std::vector<int> stand_ins(in_.planes);
    for (int z = 0; z < in_.planes; ++z) {
      if (!goes_on()) return {};
      const Box own = in_.part({z, 0, 0}, {1, region_.height, region_.width});
      if (tally_of(own, is_hole_).sums.count == 0) continue;
      // A plane that is all holes is filled as such a row is.
      std::fill(stand_ins.begin() + (total.sums.count == 0 ? 0 : z), stand_ins.end(), z);
      fill(plane, make_int3(0, 0, z));
      total = total + tally_of(plane, {false, NAN});
    }
    stand_ins_ = block_.executor.upload(stand_ins);
    return total.sums;
  }

  void load(const BlockPlace& place) override {
    const DeviceScope scope(block_.device);
    fill(box_of(block_.observed.data, block_.plan.padded, CV_32F).part({}, block_.plan.size),
         make_int3(place[2].start, place[1].start, place[0].start));
  }

  void store(const BlockPlace& place) override {
    const DeviceScope scope(block_.device);
    Lengths size{};
    Lengths in_block{};
    Lengths in_volume{};
    for (int axis = 0; axis < 3; ++axis) {
      size[axis] = place[axis].kept.size();
      in_volume[axis] = place[axis].kept.start;
      in_block[axis] = in_volume[axis] - place[axis].start;
    }
    put_back(block_.executor,
             box_of(block_.result.data, block_.plan.padded, CV_32F).part(in_block, size), is_hole_,
             out_.part(in_volume, size));
    block_.executor.wait();
  }

 private:
  Box region_of(const Box& whole) const {
    return whole.part({0, region_.y, region_.x}, {whole.planes, region_.height, region_.width});
  }

  Tally tally_of(const Box& box, algo::VolumeHoles is_hole) {
    tally(block_.executor, box, is_hole, tally_.data());
    Tally total;
    block_.executor.stream().copy(tally_.data(), &total, sizeof total);
    block_.executor.wait();
    return total;
  }

  void fill(const Box& box, int3 start) {
    gather(block_.executor, in_, start, stand_ins_.data(), box);
    if (!has_holes_) return;
    has_data_.reserve(box.rows().height);
    bridge(block_.executor, box, is_hole_, has_data_.data());
  }

  Block block_;
  DeviceVolume volume_;
  cv::Rect region_;
  algo::VolumeHoles is_hole_;
  Box whole_in_ = box_of(volume_.in, volume_.size, volume_.in_depth);
  Box whole_out_ = box_of(volume_.out, volume_.size, volume_.out_depth);
  Box in_ = region_of(whole_in_);
  Box out_ = region_of(whole_out_);
  bool has_holes_ = false;
  DeviceBuffer<Tally> tally_{1};
  DeviceBuffer<bool> has_data_;
  DeviceBuffer<int> stand_ins_;
};

}  // namespace block_io

std::unique_ptr<BlockIo> make_block_io(const Block& block, const DeviceVolume& volume,
                                       const VolumeScope& scope) {
  return std::make_unique<OnDevice<block_io::DeviceBlockIo>>(block.device, block, volume, scope);
}

}  // namespace fourcorner::gpu
