// Follows the motion. The lanes lie along a cell's row, and go down its columns together.

struct Cell {
  FOURCORNER_LANE_CODE Cell(const MatchCells& job, int x, int y, int frame)
      : left((x + 1) * cell_side),
        top((y + 1) * cell_side),
        size(job.canvas.size),
        own(job.own + std::ptrdiff_t{top} * size.width + left),
        other(job.others + frame * size.area() + std::ptrdiff_t{top} * size.width + left) {}

  /// Keeps it on the canvas. NaN becomes a number too.
  FOURCORNER_LANE_CODE Shift within(Shift shift) const {
    const auto right = static_cast<float>(size.width - cell_side - 1 - left);
    const auto bottom = static_cast<float>(size.height - cell_side - 1 - top);
    return {algo::greater(static_cast<float>(-left), algo::lesser(right, shift.x)),
            algo::greater(static_cast<float>(-top), algo::lesser(bottom, shift.y))};
  }

  /// A change of brightness does not count.
  FOURCORNER_LANE_CODE float variance_near(Shift shift) const {
    const float* const there =
        other + std::ptrdiff_t{whole(shift.y + 0.5F)} * size.width + whole(shift.x + 0.5F);
    Values sum = 0.F;
    Values squares = 0.F;
    for (int x = first_column(); x < cell_side; x += columns_at_once) {
      FOURCORNER_UNROLL
      for (std::ptrdiff_t y = 0; y < cell_side; ++y) {
        const Values difference = load(there + y * size.width + x) - load(own + y * size.width + x);
        sum = sum + difference;
        squares = mul_add(difference, difference, squares);
      }
    }
    return sum_across(squares) - algo::square(sum_across(sum)) / (cell_side * cell_side);
  }

  /// One step of Lucas and Kanade's. The misfit damps it, so that it does not follow the noise.
  FOURCORNER_LANE_CODE Shift refined(Shift shift) const {
    const int column = whole(shift.x);
    const int row = whole(shift.y);
    const Values across = shift.x - static_cast<float>(column);
    const Values down = shift.y - static_cast<float>(row);
    const std::ptrdiff_t stride = size.width;
    // These are the slopes and the difference, and then their products.
    Values sums[3] = {0.F, 0.F, 0.F};
    Values products[6] = {0.F, 0.F, 0.F, 0.F, 0.F, 0.F};
    for (int x = first_column(); x < cell_side; x += columns_at_once) {
      const float* there = other + row * stride + column + x;
      const float* here = own + x;
      Values upper = between(load(there), load(there + 1), across);
      Values before = load(here - stride);
      Values value = load(here);
      FOURCORNER_UNROLL_ON_GPU
      for (int y = 0; y < cell_side; ++y, here += stride) {
        there += stride;
        const Values lower = between(load(there), load(there + 1), across);
        const Values after = load(here + stride);
        const Values terms[3] = {load(here + 1) - load(here - 1), after - before,
                                 between(upper, lower, down) - value};
        FOURCORNER_UNROLL
        for (int i = 0; i < 3; ++i) {
          sums[i] = sums[i] + terms[i];
          products[i] = mul_add(terms[i], terms[i], products[i]);
          products[3 + i] = mul_add(terms[i], terms[(i + 1) % 3], products[3 + i]);
        }
        upper = lower;
        before = value;
        value = after;
      }
    }
    float means[3];
    float moments[6];
    FOURCORNER_UNROLL
    for (int i = 0; i < 3; ++i) means[i] = sum_across(sums[i]) / cell_side;
    FOURCORNER_UNROLL
    for (int i = 0; i < 6; ++i)
      moments[i] = sum_across(products[i]) - means[i % 3] * means[(i + i / 3) % 3];
    const float damping = 0.25F * moments[2] + 1e-12F;
    const float xx = moments[0] + damping;
    const float yy = moments[1] + damping;
    // The slopes span two pixels.
    const float scale = 2 / (xx * yy - moments[3] * moments[3]);
    const Shift step{(yy * moments[5] - moments[3] * moments[4]) * scale,
                     (xx * moments[4] - moments[3] * moments[5]) * scale};
    return within(
        {shift.x - algo::clamp(step.x, -1.5F, 1.5F), shift.y - algo::clamp(step.y, -1.5F, 1.5F)});
  }

  static FOURCORNER_LANE_CODE int whole(float value) { return static_cast<int>(std::floor(value)); }
  static FOURCORNER_LANE_CODE Values between(Values a, Values b, Values share) {
    return mul_add(b - a, share, a);
  }

  int left;
  int top;
  Extent size;
  const float* own;
  const float* other;
};

/// Tries where the coarser cells around it went, or a grid of places, and refines the best.
FOURCORNER_LANE_CODE void match_cell(const MatchCells& job, int x, int y, int frame) {
  const Cell cell(job, x, y, frame);
  const bool is_coarsest = job.coarser.data == nullptr;
  const Extent coarser = job.coarser.size;
  Shift best{0, 0};
  // Noise alone must not draw it away from the likeliest place.
  float least = cell.variance_near(best) * (is_coarsest ? 1 : 1.1F);
  for (int i = 0; i < (is_coarsest ? 25 : 4); ++i) {
    Shift tried{};
    if (is_coarsest) {
      const int row = i / 5;
      tried = {static_cast<float>(2 * (i % 5) - 4), static_cast<float>(2 * row - 4)};
    } else {
      const int column = algo::clamp(x / 2 + i % 2 * (x % 2 * 2 - 1), 0, coarser.width - 1);
      const int row = algo::clamp(y / 2 + i / 2 * (y % 2 * 2 - 1), 0, coarser.height - 1);
      const Shift parent = job.coarser(column, frame * coarser.height + row);
      tried = {2 * parent.x, 2 * parent.y};
    }
    tried = cell.within(tried);
    const float misfit = cell.variance_near(tried) * (is_coarsest || i > 0 ? 1.1F : 1);
    if (misfit < least) best = tried;
    least = algo::lesser(least, misfit);
  }
  for (int step = 0; step < 2; ++step) best = cell.refined(best);
  if (first_column() == 0) job.shifts(x, frame * job.shifts.size.height + y) = best;
}

/// Keys's cubic, in the sharper form that keeps most of the finest detail.
struct Taps {
  FOURCORNER_LANE_CODE explicit Taps(float part) {
    constexpr float a = -0.75F;
    const float rest = 1 - part;
    values[0] = a * part * rest * rest;
    values[1] = ((a + 2) * part - (a + 3)) * part * part + 1;
    values[2] = ((a + 2) * rest - (a + 3)) * rest * rest + 1;
    values[3] = a * rest * part * part;
  }
  FOURCORNER_LANE_CODE Values operator()(Values a, Values b, Values c, Values d) const {
    return mul_add(a, values[0], mul_add(b, values[1], mul_add(c, values[2], d * values[3])));
  }

  Values values[4];
};

FOURCORNER_LANE_CODE void warp_tile(const WarpTiles& job, int tile_x, int tile_y, int frame) {
  const Extent size = job.canvas.size;
  const Extent cells = job.shifts.size;
  const std::ptrdiff_t stride = size.width;
  const int left = tile_x * cell_side + cell_side / 2;
  const int top = tile_y * cell_side + cell_side / 2;
  for (int x = first_column(); x < cell_side; x += columns_at_once) {
    Values sums[cell_side];
    FOURCORNER_UNROLL
    for (Values& sum : sums) sum = 0.F;
    const Values to_right = (columns_from(x) + 0.5F) * (1.F / cell_side);
    for (int corner = 0; corner < 4; ++corner) {
      const Shift shift = job.shifts(
          algo::clamp(tile_x - 1 + corner % 2, 0, cells.width - 1),
          frame * cells.height + algo::clamp(tile_y - 1 + corner / 2, 0, cells.height - 1));
      const int column = Cell::whole(shift.x);
      const int row = Cell::whole(shift.y);
      const Taps across(shift.x - static_cast<float>(column));
      const Taps down(shift.y - static_cast<float>(row));
      const float* there = job.others + frame * size.area() + x +
                           algo::clamp(left + column - 1, 0, size.width - cell_side - 3) +
                           algo::clamp(top + row - 1, 0, size.height - cell_side - 3) * stride;
      const Values share = corner % 2 == 1 ? to_right : Values(1.F) - to_right;
      const Values rise = share * (corner < 2 ? -1.F / cell_side : 1.F / cell_side);
      Values weight = mul_add(rise, 0.5F, corner < 2 ? share : Values(0.F));
      Values rows[cell_side + 3];
      FOURCORNER_UNROLL
      for (int y = 0; y < 3; ++y, there += stride)
        rows[y] = across(load(there), load(there + 1), load(there + 2), load(there + 3));
      FOURCORNER_UNROLL
      for (int y = 0; y < cell_side; ++y, there += stride) {
        rows[y + 3] = across(load(there), load(there + 1), load(there + 2), load(there + 3));
        sums[y] = mul_add(down(rows[y], rows[y + 1], rows[y + 2], rows[y + 3]), weight, sums[y]);
        weight = weight + rise;
      }
    }
    const std::ptrdiff_t first = top * stride + left + x;
    Values error = 0.F;
    FOURCORNER_UNROLL
    for (int y = 0; y < cell_side; ++y) {
      store(sums[y], job.warped + frame * size.area() + first + y * stride);
      const Values difference = sums[y] - load(job.own + first + y * stride);
      error = mul_add(difference, difference, y % spot_side == 0 ? Values(0.F) : error);
      if (y % spot_side == spot_side - 1) {
        const int row = frame * job.canvas.spots.height + (top + y) / spot_side;
        store(error, job.errors + row * stride + left + x);
      }
    }
  }
}
