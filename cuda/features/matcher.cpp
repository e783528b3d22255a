#include "cuda/features/matcher.hpp"

namespace fourcorner::gpu {
namespace {

DescriptorList list_in(const cv::Mat& block) {
  const int capacity = block.rows - 1;
  return {block.ptr<algo::Descriptor>(), block.ptr<std::uint32_t>(capacity), capacity};
}

}  // namespace

void Matcher::match(const std::shared_ptr<const Snapshot>& settings, SequenceMemory* sequence,
                    FeatureLists& lists) {
  lists.has_matches_ = false;
  const MatchOptions& options = settings->options.features.match;
  if (options.against == MatchTarget::none) return;
  const DescriptorList queries{lists.descriptors_.device_data(),
                               &lists.counts_.device_data()->keypoints, lists.pyramid_.max_points};
  const cv::Mat& kept = sequence != nullptr ? sequence->descriptors : reference_of(settings);
  if (!kept.empty()) {
    const DescriptorList others = list_in(kept);
    nearest_.reserve(queries.capacity + others.capacity);
    match_descriptors(queries, others, {options.cross_check, options.ratio}, nearest_.data(),
                      lists.matches_.reserve(queries.capacity), stream_);
    lists.has_matches_ = true;
  }
  if (sequence != nullptr) keep(queries, sequence->descriptors);
}

void Matcher::keep(DescriptorList descriptors, cv::Mat& block) {
  const int capacity = descriptors.capacity;
  if (block.rows != capacity + 1)
    block = pool_.allocate({sizeof(algo::Descriptor), capacity + 1}, CV_8U);
  FOURCORNER_CHECK(cudaMemcpyAsync(block.ptr(capacity), descriptors.count, sizeof(std::uint32_t),
                                   cudaMemcpyDefault, stream_.get()));
  if (capacity == 0) return;
  FOURCORNER_CHECK(cudaMemcpyAsync(block.data, descriptors.items,
                                   capacity * sizeof(algo::Descriptor), cudaMemcpyDefault,
                                   stream_.get()));
}

const cv::Mat& Matcher::reference_of(const std::shared_ptr<const Snapshot>& settings) {
  if (reference_owner_ == settings) return reference_;
  const cv::Mat& descriptors = settings->reference_descriptors;
  // Copies from pageable memory have read their source by the time they return.
  const auto count = static_cast<std::uint32_t>(descriptors.rows);
  keep({reinterpret_cast<const algo::Descriptor*>(descriptors.data), &count, descriptors.rows},
       reference_);
  reference_owner_ = settings;
  return reference_;
}

}  // namespace fourcorner::gpu
