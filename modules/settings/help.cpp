#include "settings/help.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "settings/presets.hpp"

namespace fourcorner::settings {
namespace {

constexpr Limits frequencies{0.002, 0.5};

const std::map<std::string_view, FilterHelp> filters{
    {"lowpass", {"Low-pass", "Smooths away detail and grain that are finer than the cutoff."}},
    {"highpass", {"High-pass", "Removes shading that is coarser than the cutoff."}},
    {"bandpass", {"Band-pass", "Keeps only the detail between two frequencies."}},
    {"bandstop", {"Band-stop", "Removes the detail between two frequencies."}},
    {"blur", {"Blur", "Blurs with a Gaussian."}},
    {"sharpen", {"Sharpen", "Strengthens fine detail, as an unsharp mask does."}},
    {"notch", {"Notch", "Removes one ripple. Drag its ring in the spectrum to move it."}},
    {"imagej_bandpass", {"ImageJ band-pass", "Does what ImageJ's Bandpass Filter does."}},
    {"convolve", {"Convolve", "Applies a kernel of your own."}},
    {"wiener", {"Deblur (Wiener)", "Undoes a known blur, such as defocus or motion, in one step."}},
    {"richardson_lucy",
     {"Deconvolve (Richardson-Lucy)",
      "Undoes a known blur in photon counts. With a PSF that has depth, it takes whole volumes."}},
    {"flatten", {"Flatten", "Evens out the lighting."}},
    {"destripe", {"Destripe", "Removes straight stripes, streaks and dead lines."}},
    {"deperiodic", {"Deperiodic", "Finds even ripples and flicker bands, and removes them."}},
    {"descreen", {"Descreen", "Finds print screens, and removes them where they lie."}}};

/// A key with its filter's type in front overrides the bare one.
const std::map<std::string, Help> filter_keys{
    {"shape", {"How abruptly the filter cuts. The more abrupt, the more edges ring."}},
    {"order", {"How steep a butterworth is. The other shapes ignore it."}},
    {"cutoff", {"The frequency at which half is passed.", Unit::frequency, frequencies}},
    {"low", {"The coarse end of the band.", Unit::frequency, frequencies}},
    {"high", {"The fine end of the band.", Unit::frequency, frequencies}},
    {"keep_mean", {"Keeps the picture's average brightness."}},
    {"sigma", {"The Gaussian's standard deviation.", Unit::pixels, {{0.3, 100}}}},
    {"flatten.sigma",
     {"Keep it a few times larger than the details that matter.", Unit::pixels, {{1, 300}}}},
    {"amount", {"How much of the fine detail is added again.", Unit::none, {{0.1, 10}}}},
    {"fx", {"The ripple's frequency from left to right.", Unit::frequency_step}},
    {"fy", {"The ripple's frequency from top to bottom.", Unit::frequency_step}},
    {"notch.radius",
     {"How far from its centre the notch still stops half.", Unit::frequency_step, {{0.001, 0.1}}}},
    {"large", {"Structures that are larger than this are removed.", Unit::pixels, {{2, 1000}}}},
    {"small", {"Structures that are smaller than this are removed.", Unit::pixels, {{0.3, 100}}}},
    {"psf",
     {"What the blur makes of one point. Take disk for defocus, motion for a smear, and widefield, "
      "confocal or the file of a bead for a microscope."}},
    {"kernel", {"What one point is spread into."}},
    {"rows", {"Rows of numbers, as in [[1, 2, 1], [2, 4, 2], [1, 2, 1]]."}},
    {"radius", {"The radius of the disk that a point is spread into.", Unit::pixels, {{0.5, 50}}}},
    {"length", {"How long the smear is.", Unit::pixels, {{1, 100}}}},
    {"angle", {"The smear's direction, clockwise from horizontal.", Unit::degrees, {{0, 180}}}},
    {"na", {"The lens's numerical aperture."}},
    {"wavelength", {"Of the emitted light.", Unit::nanometres}},
    {"index", {"The immersion's refractive index: 1 for air, 1.33 for water, 1.515 for oil."}},
    {"excitation", {"The laser's wavelength.", Unit::nanometres}},
    {"pinhole", {"Its diameter in Airy units."}},
    {"file", {"An image or a stack of one bead."}},
    {"background", {"The camera's offset: what a pixel reads without any light."}},
    {"centre", {"Whether the PSF is moved to the middle. auto does so for a measured bead."}},
    {"voxel", {"The size of the PSF's own voxels."}},
    {"voxel.xy", {"Across. 0 takes the file's own.", Unit::nanometres}},
    {"voxel.z", {"From plane to plane. 0 takes the file's own.", Unit::nanometres}},
    {"channel", {"The one channel of a hyperstack to filter. The first is 0, and -1 means all."}},
    {"noise", {"Lower is sharper, but brings out more noise.", Unit::none, {{1e-5, 0.5}}}},
    {"iterations", {"More are sharper, but slower and noisier.", Unit::none, {{1, 200}}}},
    {"accelerate", {"Gets as far in fewer iterations."}},
    {"regularize", {"Holds noise down in flat areas. 0 turns it off."}},
    {"destripe.angle",
     {"The stripes' direction: 0 is horizontal and 90 is vertical.", Unit::degrees, {{0, 180}}}},
    {"strength",
     {"Stripes up to about ten times this many pixels wide are removed.", Unit::none, {{0.1, 10}}}},
    {"model",
     {"Whether the stripes add to their lines, multiply them, fade along them, or have replaced "
      "them."}},
    {"sensitivity", {"Higher also finds weaker ripples.", Unit::none, {{0.1, 2}}}},
    {"partial", {"Also removes fine patterns that cover only a part of the picture."}},
    {"sharpness",
     {"Lower it if dots remain, and raise it for more detail.", Unit::none, {{0.5, 1.5}}}}};

const std::map<std::string, Unit> units_of_settings{
    {"reconnect", Unit::seconds},         {"voxel.xy", Unit::nanometres},
    {"voxel.z", Unit::nanometres},        {"align.smooth", Unit::seconds},
    {"features.grid.cell", Unit::pixels}, {"features.match.max_error", Unit::pixels}};

/// By dotted key. That file indents by two spaces, and has each comment right above its key.
std::map<std::string, std::string> comments_of_defaults() {
  std::map<std::string, std::string> comments;
  std::istringstream lines(
      std::string(std::ranges::find(presets(), "default", &Preset::name)->yaml));
  std::vector<std::string> parents{""};
  std::string comment;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t indent = line.find_first_not_of(' ');
    if (indent != std::string::npos && line[indent] == '#') {
      comment += line.substr(indent + (comment.empty() ? 2 : 1));
      continue;
    }
    if (indent != std::string::npos) {
      parents.resize(indent / 2 + 1);
      parents.push_back(join_keys(parents.back(), line.substr(indent, line.find(':') - indent)));
      comments[parents.back()] = comment;
    }
    comment.clear();
  }
  return comments;
}

}  // namespace

FilterHelp help_for_filter(std::string_view type) {
  const auto found = filters.find(type);
  return found == filters.end() ? FilterHelp{type, ""} : found->second;
}

Help help_for_filter_key(std::string_view type, std::string_view key) {
  for (const std::string& name :
       {join_keys(std::string(type), std::string(key)), std::string(key)}) {
    if (filter_keys.contains(name)) return filter_keys.at(name);
  }
  return {};
}

Help help_for_setting(const std::string& key) {
  static const std::map<std::string, std::string> comments = comments_of_defaults();
  Help help{comments.contains(key) ? comments.at(key) : ""};
  if (units_of_settings.contains(key)) help.unit = units_of_settings.at(key);
  if (key == "features.threshold") help.useful = {1, 255};
  return help;
}

}  // namespace fourcorner::settings
