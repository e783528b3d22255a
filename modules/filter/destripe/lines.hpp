#pragma once

#include <vector>

#include "algo/basics.hpp"

namespace fourcorner::filter::destripe {

/// Pixel x of this row lies on line x + shift of its family.
struct StripeRow {
  int shift;
  int family;
};

/// The part of `StripeLines::family_rows` where a line and the next both lie within the image.
struct RowRange {
  int first;
  int count;
};

/// Sorts an image's pixels into lines along the stripes.
///
/// A slanted stripe crosses each row at another fraction of a pixel, and so adds something else to
/// it. Rows with about the same fraction form a family, which has its own lines and offsets.
struct StripeLines {
  bool transposed = false;  ///< For stripes nearer to horizontal, "rows" here are columns.
  algo::Extent lines{};     ///< The width counts a family's lines, and the height the families.
  int samples = 0;          ///< No line crosses more rows than this within the image.
  std::vector<StripeRow> rows{};
  std::vector<int> family_rows{};   ///< It lists the rows of each family in turn.
  std::vector<RowRange> crossed{};  ///< Each line of each family has one range.
};

StripeLines plan_stripe_lines(algo::Extent image, double angle_degrees);

}  // namespace fourcorner::filter::destripe
