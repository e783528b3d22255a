#pragma once

// The filters that `Options::filters` can hold; docs/filters.md gives their gains. Frequencies are
// in cycles per pixel, x to the right and y down. Lengths are in pixels and angles in degrees.

#include <optional>
#include <string>
#include <variant>
#include <vector>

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

/// ImageJ's Process > FFT > Bandpass Filter. It keeps the mean.
struct ImagejBandpass {
  double large = 40;
  double small = 3;
  bool operator==(const ImagejBandpass&) const = default;
};

struct GaussianPsf {
  double sigma = 1;
  bool operator==(const GaussianPsf&) const = default;
};

struct DiskPsf {
  double radius = 3;
  bool operator==(const DiskPsf&) const = default;
};

struct MotionPsf {
  double length = 9;
  double angle = 0;  ///< From x towards y, so clockwise on a screen.
  bool operator==(const MotionPsf&) const = default;
};

/// In nanometres; 0 for what is not known.
struct VoxelSize {
  double xy = 0;
  double z = 0;

  VoxelSize or_else(VoxelSize other) const { return {xy > 0 ? xy : other.xy, z > 0 ? z : other.z}; }
  bool operator==(const VoxelSize&) const = default;
};

/// `automatic` centres what looks like a measured bead, and leaves a kernel as it is.
enum class Centring { automatic, always, never };

enum class Microscope { widefield, confocal };

/// A fluorescence microscope. Wavelengths are in nanometres.
struct Optics {
  Microscope microscope = Microscope::widefield;
  double na = 1.4;
  double wavelength = 520;  ///< Of the emission.
  double index = 1.515;     ///< Of the immersion.
  double excitation = 488;  ///< Confocal only, as is the pinhole.
  double pinhole = 1;       ///< In Airy units.
  bool operator==(const Optics&) const = default;
};

/// An image or a stack. It is read when the options are given to a Processor.
struct PsfFile {
  std::string path{};
  std::optional<double> background{};  ///< Without it, a level floor is found and removed.
  Centring centre = Centring::automatic;
  VoxelSize voxel{};               ///< In place of what the file states.
  std::optional<Optics> optics{};  ///< With these, it is computed instead, and has no other member.
  bool operator==(const PsfFile&) const = default;
};

/// Rows of equal length, centred at (width / 2, height / 2), rounded down.
struct Kernel {
  std::vector<std::vector<double>> rows{};
  bool operator==(const Kernel&) const = default;
};

/// A point spread function. It is scaled to sum to 1, except for a Kernel given to Convolve.
/// Unlike Filter, it will not gain alternatives.
using Psf = std::variant<GaussianPsf, DiskPsf, MotionPsf, PsfFile, Kernel>;

struct Convolve {
  Psf kernel{};
  int channel = -1;  ///< The only one of a hyperstack that it filters; -1 for all.
  bool operator==(const Convolve&) const = default;
};

struct Wiener {
  Psf psf{};
  double noise = 0.005;
  int channel = -1;
  bool operator==(const Wiener&) const = default;
};

struct RichardsonLucy {
  Psf psf{};
  int iterations = 20;
  int channel = -1;
  double background = 0;  ///< What the image has without any light. The result is without it.
  bool accelerate = false;
  double regularize = 0;  ///< The weight of total variation.
  bool operator==(const RichardsonLucy&) const = default;
};

struct Flatten {
  double sigma = 15;
  bool operator==(const Flatten&) const = default;
};

/// What stripes do to their lines. `automatic` takes whichever of the others it finds.
enum class StripeModel { offset, gain, streak, dead, automatic };

struct Destripe {
  double angle = 90;  ///< Of the stripes, as for MotionPsf: 0 is horizontal.
  double strength = 1;
  StripeModel model = StripeModel::offset;
  bool find_angle = false;  ///< `angle: auto`, which ignores `angle`.
  bool operator==(const Destripe&) const = default;
};

struct Deperiodic {
  double sensitivity = 1;
  bool partial = false;  ///< Also remove fine patterns that cover only part of the frame.
  bool operator==(const Deperiodic&) const = default;
};

struct Descreen {
  double sharpness = 1;  ///< Scales the cutoff that each screen sets.
  bool operator==(const Descreen&) const = default;
};

/// Later releases may add alternatives at the end.
using Filter =
    std::variant<Lowpass, Highpass, Bandpass, Bandstop, Blur, Sharpen, Notch, ImagejBandpass,
                 Convolve, Wiener, RichardsonLucy, Flatten, Destripe, Deperiodic, Descreen>;

}  // namespace fourcorner
