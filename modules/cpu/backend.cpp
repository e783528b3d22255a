#include "cpu/backend.hpp"

#include <condition_variable>
#include <deque>
#include <list>
#include <thread>
#include <utility>

#include "core/frame_pool.hpp"
#include "core/stop_scope.hpp"
#include "cpu/features/matcher.hpp"
#include "cpu/worker.hpp"
#include "fourcorner/error.hpp"

namespace fourcorner::cpu {
namespace {

/// Of all the frames that are worked on at once, since each has scratch memory of its own.
constexpr int max_pixels_at_once = 1 << 25;

struct Job {
  Submission submission;
  std::shared_future<cv::Mat> descriptors_before{};
  std::promise<cv::Mat> descriptors{};
  std::promise<Result> result{};
  std::stop_token stop = StopScope::token();
};

void match(const Job& job, Result& result) {
  const Snapshot& settings = *job.submission.settings;
  const MatchOptions& options = settings.options.features.match;
  if (options.against == MatchTarget::none) return;
  const cv::Mat& others = job.descriptors_before.valid() ? job.descriptors_before.get()
                                                         : settings.reference_descriptors;
  result.matches.pairs =
      match_descriptors(result.descriptors, others, {options.cross_check, options.ratio});
}

void work_on(Job job, Worker& worker) {
  const StopScope scope(job.stop);
  std::optional<Result> result;
  try {
    Result own = worker.process(job.submission);
    // A copy, since the caller may change the result's.
    job.descriptors.set_value(own.descriptors.clone());
    result = std::move(own);
    match(job, *result);
    job.result.set_value(std::move(*result));
  } catch (...) {
    if (!result) job.descriptors.set_value({});
    job.result.set_exception(std::current_exception());
  }
}

/// A frame that is alone in flight gets all cores, inside `collect`. Several get a thread each and
/// share the cores, which is faster, because parts of every filter cannot be divided.
class CpuBackend final : public Backend {
 public:
  ~CpuBackend() override {
    const std::lock_guard lock(mutex_);
    waiting_.clear();
  }

  BackendChoice kind() const override { return BackendChoice::cpu; }
  std::string device_name() const override { return describe_processor(); }
  ImageAllocator& allocator() override { return pool_; }
  /// Results leave in order, so more must wait than there are cores, or a slow frame idles the
  /// rest.
  std::size_t capacity() const override { return 2 * static_cast<std::size_t>(cores_); }

  void submit(Submission&& submission) override {
    if (submission.frame.on_device())
      throw InputError("a frame in device memory needs the CUDA back end");
    Job job{std::move(submission)};
    if (SequenceMemory* const sequence = job.submission.sequence.get())
      job.descriptors_before =
          std::exchange(sequence->coming_descriptors, job.descriptors.get_future());
    std::future<Result> result = job.result.get_future();
    const std::lock_guard lock(mutex_);
    if (!results_.empty() && cores_ > 1) {
      uses_threads_ = true;
      const int wanted = std::min(static_cast<int>(results_.size()) + 1, side_by_side(job));
      while (std::ssize(threads_) < wanted) start_thread();
    }
    waiting_.push_back(std::move(job));
    results_.push_back(std::move(result));
    changed_.notify_all();
  }

  Result collect() override {
    std::unique_lock lock(mutex_);
    std::future<Result> result = std::move(results_.front());
    results_.pop_front();
    if (!uses_threads_) work_on(take_job(), workers_.front());
    lock.unlock();
    result.wait();
    lock.lock();
    if (results_.empty()) uses_threads_ = false;
    return result.get();
  }

 private:
  int side_by_side(const Job& job) const {
    // Each of these builds on the one before.
    if (job.submission.align || job.submission.tracks) return 1;
    return std::clamp(max_pixels_at_once / job.submission.frame.size().area(), 1, cores_);
  }

  Job take_job() {
    Job job = std::move(waiting_.front());
    waiting_.pop_front();
    return job;
  }

  void start_thread() {
    const int index = static_cast<int>(threads_.size());
    Worker& worker = index == 0 ? workers_.front() : workers_.emplace_back(pool_);
    threads_.emplace_back(
        [this, index, &worker](const std::stop_token& stop) { serve(stop, index, worker); });
  }

  /// Large frames go to the first threads only, so that the others never hold plans for them.
  void serve(const std::stop_token& stop, int index, Worker& worker) {
    whole_team = cores_;
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] {
      return uses_threads_ && !waiting_.empty() && index < side_by_side(waiting_.front());
    })) {
      const int sharers =
          std::min(busy_ + static_cast<int>(waiting_.size()), side_by_side(waiting_.front()));
      Job job = take_job();
      ++busy_;
      changed_.notify_all();
      lock.unlock();
      omp_set_num_threads(algo::ceil_div(cores_, sharers));
      work_on(std::move(job), worker);
      lock.lock();
      --busy_;
    }
  }

  int cores_ = omp_get_max_threads();
  FramePool pool_;
  std::list<Worker> workers_ = [this] {
    std::list<Worker> one;
    one.emplace_back(pool_);
    return one;
  }();
  std::deque<std::future<Result>> results_;
  std::mutex mutex_;  ///< Guards the next three.
  std::deque<Job> waiting_;
  bool uses_threads_ = false;
  int busy_ = 0;
  std::condition_variable_any changed_;
  std::vector<std::jthread> threads_;
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<CpuBackend>(); }

std::string describe_processor() {
  const int threads = omp_get_max_threads();
  return std::to_string(threads) + (threads == 1 ? " thread, " : " threads, ") +
         vector_instructions();
}

}  // namespace fourcorner::cpu
