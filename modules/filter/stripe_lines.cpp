#include "filter/stripe_lines.hpp"

#include <algorithm>
#include <map>

namespace fourcorner::filter {

StripeLines plan_stripe_lines(algo::Extent image, double angle_degrees) {
  const double dx = std::cos(angle_degrees * algo::pi / 180);
  const double dy = std::sin(angle_degrees * algo::pi / 180);
  StripeLines lines;
  lines.transposed = std::abs(dx) > std::abs(dy);
  const int across = lines.transposed ? image.height : image.width;
  const int along = lines.transposed ? image.width : image.height;
  const double slope = lines.transposed ? dy / dx : dx / dy;
  // More families follow a slanted stripe more closely, but leave each median fewer samples.
  const int phases = std::clamp(along / 56, 2, 8);

  std::map<int, std::vector<int>> rows_by_phase;
  for (int row = 0; row < along; ++row) {
    const int position = static_cast<int>(std::floor(phases * (0.5 - row * slope) + 1e-6));
    const int phase = algo::modulo(position, phases);
    rows_by_phase[phase].push_back(row);
    lines.rows.push_back({(position - phase) / phases, 0});
  }
  const int least = std::min(lines.rows.front().shift, lines.rows.back().shift);
  for (StripeRow& row : lines.rows) row.shift -= least;

  std::size_t samples = 0;
  for (const auto& [phase, rows] : rows_by_phase) samples = std::max(samples, rows.size());
  lines.samples = static_cast<int>(samples);
  lines.lines = {across + std::max(lines.rows.front().shift, lines.rows.back().shift), 0};
  for (auto& [phase, rows] : rows_by_phase) {
    for (const int row : rows) lines.rows[row].family = lines.lines.height;
    rows.resize(samples, -1);
    lines.family_rows.insert(lines.family_rows.end(), rows.begin(), rows.end());
    ++lines.lines.height;
  }
  return lines;
}

}  // namespace fourcorner::filter
