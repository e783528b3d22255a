// Shrinks one block in each lane. The first pass keeps the coefficients that stand clear of the
// noise. The second is a Wiener filter, which takes the first one's result for the truth (Yu and
// Sapiro 2011; Dabov et al. 2007).

/// In units of the noise's variance: what a coefficient's power must exceed in the first pass, and
/// at what power of its guide it is halved in the second.
inline constexpr float least_power = 2.65F * 2.65F;
inline constexpr float half_power = 0.75F;

template <int Width, int Height>
struct Block {
  /// Leaves each column's coefficients along the rows, one column after another.
  FOURCORNER_LANE_CODE void read_rows(const float* sheet, Values* columns) const {
    FOURCORNER_UNROLL_ON_GPU
    for (int y = 0; y < Height; ++y) {
      Values values[Width];
      FOURCORNER_UNROLL
      for (int x = 0; x < Width; ++x) values[x] = load(sheet + pixels.at(left + x, top + y));
      forward<Width, Height>(values, columns + y);
    }
  }

  FOURCORNER_LANE_CODE void add_rows(const Values* columns, Values weight, float* sums,
                                     float* weights) const {
    FOURCORNER_UNROLL_ON_GPU
    for (int y = 0; y < Height; ++y) {
      Values values[Width];
      inverse<Width, Height>(columns + y, values);
      FOURCORNER_UNROLL
      for (int x = 0; x < Width; ++x) {
        const unsigned at = pixels.at(left + x, top + y);
        add_to(sums + at, values[x] * weight);
        add_to(weights + at, weight);
      }
    }
  }

  /// The same block. Its addresses are worked out again, since keeping them would fill the
  /// registers.
  FOURCORNER_LANE_CODE Block afresh() const { return {pixels, opaque(left), opaque(top)}; }

  /// The mean of four spots, of which no two share a row or a column.
  FOURCORNER_LANE_CODE Values level(const SpotSheet& spots, const float* levels) const {
    Values sum = 0.F;
    FOURCORNER_UNROLL
    for (int i = 0; i < 4; ++i) {
      sum = sum +
            load(levels + spots.at((left + (2 * (2 * (i + 1) % 5 - 1) + 1) * Width / 8) / spot_side,
                                   (top + (2 * i + 1) * Height / 8) / spot_side));
    }
    return sum * 0.25F;
  }

  PixelSheet pixels;
  int left;
  int top;
};

template <Shape Kind, bool IsGuided>
FOURCORNER_LANE_CODE void shrink_block(const ShrinkBlocks& job, Tiling tiling, int layer, int index,
                                       int cell) {
  constexpr int width = size_of(Kind).width;
  constexpr int height = size_of(Kind).height;
  const Block<width, height> block{job.pixels, tiling.left + index % (cell_side / width) * width,
                                   tiling.top + index / (cell_side / width) * height};
  const std::size_t first = layer * job.pixels.area() + cell;
  const BlockNoise& noise = job.noise[static_cast<int>(Kind)];
  const Values level = block.level(job.spots, job.levels + layer * job.spots.area() + cell) *
                       (IsGuided ? half_power : least_power);
  Values guide[IsGuided ? width * height : 1];
  Values own[width * height];
  if constexpr (IsGuided) block.read_rows(job.guide + first, guide);
  const Block<width, height> again = block.afresh();
  again.read_rows(job.noisy + first, own);
  Values kept = 0.F;
  FOURCORNER_UNROLL_ON_GPU
  for (int x = 0; x < width; ++x) {
    Values values[height];
    Values truth[height];
    forward<height, 1>(own + x * height, values);
    if constexpr (IsGuided) forward<height, 1>(guide + x * height, truth);
    FOURCORNER_UNROLL
    for (int y = 0; y < height; ++y) {
      const float variance = noise.variances[y * width + x];
      const Values limit = level * variance;
      Values gain = 1.F;
      // The mean is left to the coarser scale.
      if (x + y > 0) {
        if constexpr (IsGuided) {
          gain = gain - quotient(limit, mul_add(truth[y], truth[y], limit));
        } else {
          gain = is_above(values[y] * values[y], limit);
        }
      }
      values[y] = values[y] * gain;
      kept = mul_add(gain, variance, kept);
    }
    inverse<height, 1>(values, own + x * height);
  }
  // A block that has let less of the noise through counts for more.
  const Values weight = quotient(1.F, kept * noise.inverse_sum);
  again.afresh().add_rows(own, IsGuided ? weight * weight : weight, job.sums + first,
                          job.weights + first);
}
