#include "viewer/show/gain_map.hpp"

#include <opencv2/core.hpp>

#include "for_app/settings.hpp"
#include "fourcorner/processor.hpp"

namespace fourcorner::app::viewer {

cv::Mat1f measure_kernels(const std::vector<Filter>& filters) {
  Options options{.backend = BackendChoice::cpu,
                  .border = Border::wrap,
                  .features = {.detector = Detector::none}};
  std::copy_if(filters.begin(), filters.end(), std::back_inserter(options.filters),
               [](const Filter& each) { return filter::psf_use(each).gain.has_value(); });
  cv::Mat1f gain(1, 1, 1.F);
  if (options.filters.empty()) return gain;
  cv::Mat1f impulse(512, 512, 0.F);
  impulse(0, 0) = 1;
  try {
    cv::Mat spectrum;
    cv::dft(Processor(options).process(impulse).filtered, spectrum, cv::DFT_COMPLEX_OUTPUT);
    cv::Mat parts[2];
    cv::split(spectrum, parts);
    cv::magnitude(parts[0], parts[1], gain);
  } catch (const Error&) {
    // An impulse has no voxel size, which a computed PSF needs.
    return gain;
  }
  return gain;
}

cv::Mat1f gain_map(const std::vector<Filter>& filters, const cv::Mat1f& of_kernels,
                   const Viewport& spectrum) {
  const cv::Rect visible = spectrum.visible();
  cv::Mat1f map(visible.size());
  std::vector<std::function<double(double, double)>> formulas;
  for (const Filter& each : filters) {
    if (const auto& gain = filter::descriptor_of(each).gain)
      formulas.emplace_back(std::bind_front(gain, filter::Given(each)));
  }
  for (int y = 0; y < map.rows; ++y) {
    for (int x = 0; x < map.cols; ++x) {
      const cv::Point2d f = frequency_at(spectrum, {visible.x + x + 0.5, visible.y + y + 0.5});
      double gain = of_kernels(algo::wrap_index(cvRound(f.y * of_kernels.rows), of_kernels.rows),
                               algo::wrap_index(cvRound(f.x * of_kernels.cols), of_kernels.cols));
      for (const auto& formula : formulas) gain *= formula(f.x, f.y);
      map(y, x) = static_cast<float>(gain);
    }
  }
  return map;
}

}  // namespace fourcorner::app::viewer
