#include "filter/known.hpp"

#include <opencv2/core.hpp>
#include <utility>

namespace fourcorner::filter {

cv::Mat line_means(const cv::Mat& image) {
  cv::Mat columns;
  cv::Mat rows;
  cv::reduce(image, columns, 0, cv::REDUCE_AVG);
  cv::reduce(image, rows, 1, cv::REDUCE_AVG);
  cv::hconcat(columns, rows.reshape(0, 1), columns);
  return columns;
}

float Sighting::confidence() const {
  float sum = 0;
  for (const Finding& finding : each) sum += finding.confidence;
  return sum / static_cast<float>(frames);
}

Finding Sighting::typical(std::string_view name) const {
  std::vector<Finding> sorted = each;
  std::ranges::stable_sort(sorted, {}, [&](const Finding& one) { return number_of(one, name); });
  return sorted[sorted.size() / 2];
}

bool Sighting::is_sure_somewhere() const {
  return std::ranges::count_if(each, [](const Finding& one) { return one.confidence > 0.9F; }) >=
             (frames > 4 ? 2 : 1) ||
         std::ranges::any_of(each, [](const Finding& one) { return one.confidence > 0.99F; });
}

std::vector<Sighting> group(const std::vector<std::vector<Finding>>& frames,
                            const std::function<bool(const Finding&, const Finding&)>& are_same) {
  std::vector<Sighting> groups;
  std::vector<const void*> last_frames;
  for (const std::vector<Finding>& frame : frames) {
    for (const Finding& finding : frame) {
      const auto index = std::ranges::find_if(groups,
                                              [&](const Sighting& known) {
                                                return are_same(known.each.front(), finding);
                                              }) -
                         groups.begin();
      if (index == std::ssize(groups)) {
        groups.push_back({{}, static_cast<int>(frames.size())});
        last_frames.push_back(nullptr);
      }
      if (std::exchange(last_frames[index], &frame) != &frame)
        groups[index].each.push_back(finding);
    }
  }
  return groups;
}

Filter with_findings(Filter filter, std::vector<Finding> findings, const cv::Mat& pattern) {
  // A live input is settled again and again, and an equal filter keeps its plans.
  static const auto nothing = std::make_shared<const Known>();
  filter.known = nothing;
  if (!findings.empty())
    filter.known = std::make_shared<const Known>(Known{std::move(findings), pattern});
  return filter;
}

}  // namespace fourcorner::filter
