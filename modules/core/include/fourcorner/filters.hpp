#pragma once

// The filters that `Options::filters` can hold; docs/filters.md gives their gains. Frequencies are
// in cycles per pixel, x to the right and y down. Lengths are in pixels and angles in degrees.

#include <variant>

namespace fourcorner {

enum class Shape { gaussian, butterworth, ideal };

struct Lowpass {
  Shape shape = Shape::gaussian;
  double cutoff = 0.25;
  int order = 2;
  bool operator==(const Lowpass&) const = default;
};

struct Highpass {
  Shape shape = Shape::gaussian;
  double cutoff = 0.02;
  int order = 2;
  bool keep_mean = true;
  bool operator==(const Highpass&) const = default;
};

struct Bandpass {
  Shape shape = Shape::gaussian;
  double low = 0.02;
  double high = 0.25;
  int order = 2;
  bool keep_mean = true;
  bool operator==(const Bandpass&) const = default;
};

struct Bandstop {
  Shape shape = Shape::gaussian;
  double low = 0.02;
  double high = 0.25;
  int order = 2;
  bool operator==(const Bandstop&) const = default;
};

struct Blur {
  double sigma = 1;
  bool operator==(const Blur&) const = default;
};

struct Sharpen {
  double sigma = 1;
  double amount = 1;
  bool operator==(const Sharpen&) const = default;
};

struct Notch {
  double fx = 0;
  double fy = 0;
  double radius = 0.01;
  bool operator==(const Notch&) const = default;
};

/// Later releases may add alternatives at the end.
using Filter = std::variant<Lowpass, Highpass, Bandpass, Bandstop, Blur, Sharpen, Notch>;

}  // namespace fourcorner
