#pragma once

#include <map>

#include "batch/plan/tasks.hpp"
#include "batch/progress.hpp"
#include "fourcorner/processor.hpp"

namespace fourcorner::batch {

/// A first reading of the inputs, for alignments that depend on frames still to come: a smooth
/// path, or a leading channel that is not the first.
class Survey {
 public:
  using Open = std::function<std::unique_ptr<Source>(const Task&)>;

  static bool is_needed(const Options& options);

  Survey(const Options& options, const std::vector<Job>& jobs) : options_(options), jobs_(jobs) {}

  /// Returns false if it was stopped.
  bool run(const std::vector<std::size_t>& pending, Processor& processor, const Open& open,
           Progress& progress, const std::stop_token& stop);
  /// Gives the source's frames their alignments, if that input could be read twice.
  std::unique_ptr<Source> guide(const std::string& input, std::unique_ptr<Source> source) const;

 private:
  struct Measured {
    Alignment alignment;
    double time;
    cv::Size size;
    StackPlace place;
  };
  struct Input {
    std::vector<Measured> frames;
    const Series* series = nullptr;  ///< Set for a single image that has one.
  };
  class GuidedSource;

  void smooth(const std::vector<Task>& tasks);
  void follow_leaders(Input& input) const;
  bool leads(const Measured& frame) const { return frame.place.channel == options_.align.channel; }

  const Options& options_;
  const std::vector<Job>& jobs_;
  std::map<std::string, Input> inputs_;
};

}  // namespace fourcorner::batch
