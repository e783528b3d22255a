#include "batch/split/split_job.hpp"

#include "core/frame_pool.hpp"
#include "core/frame_rules.hpp"

namespace fourcorner::batch {

SplitJob::SplitJob(const WriterSetup& setup, const Job& job, Decoding decoding,
                   std::unique_ptr<io::VideoParts> parts, Finish finish)
    : setup_(setup),
      job_(job),
      decoding_(std::move(decoding)),
      parts_(std::move(parts)),
      finish_(std::move(finish)),
      store_(setup.request, setup.options, job) {
  decoding_.on_gpu = nullptr;
}

std::vector<int> SplitJob::missing_parts() const {
  const std::lock_guard lock(mutex_);
  std::vector<int> missing;
  for (int part = 0; part < parts_->count(); ++part) {
    if (store_.find(part) == nullptr) missing.push_back(part);
  }
  return missing;
}

std::int64_t SplitJob::finished_frames() const {
  const std::lock_guard lock(mutex_);
  std::int64_t frames = 0;
  for (int part = 0; part < parts_->count(); ++part) {
    if (const Written* written = store_.find(part)) frames += written->outcome.frames;
  }
  return frames;
}

io::VideoParts& SplitJob::begin_part() {
  const std::lock_guard lock(mutex_);
  if (error_) throw InputError("another part has failed");
  start_joining();
  return *parts_;
}

std::unique_ptr<JobWriter> SplitJob::make_writer(int part) const {
  return std::make_unique<JobWriter>(setup_, job_, info(), store_.prefix_of(part));
}

void SplitJob::on_part(int part, const Written& written) {
  if (written.error && written.error->code == codes::cannot_write) {
    // The part's own path is hidden, and would mean nothing to the user.
    return fail(cannot_write(setup_.request.folder, written.error->arguments.at(1)).diagnostic(),
                false);
  }
  if (written.error) return fail(*written.error, written.is_inputs_fault);
  const std::lock_guard lock(mutex_);
  store_.add(part, written);
  changed_.notify_all();
}

void SplitJob::fail(const Diagnostic& error, bool is_inputs_fault) {
  const std::lock_guard lock(mutex_);
  if (error_) return;
  error_ = error;
  is_inputs_fault_ = is_inputs_fault;
  changed_.notify_all();
}

bool SplitJob::wait_for_end(std::chrono::milliseconds timeout) {
  {
    const std::lock_guard lock(mutex_);
    start_joining();
  }
  if (joined_.wait_for(timeout) != std::future_status::ready) return false;
  joined_.get();
  return true;
}

bool SplitJob::needs_redoing() const {
  const std::lock_guard lock(mutex_);
  return is_inputs_fault_;
}

void SplitJob::start_joining() {
  if (joiner_.joinable()) return;
  std::packaged_task<void(std::stop_token)> task(
      [this](const std::stop_token& stop) { join(stop); });
  joined_ = task.get_future();
  joiner_ = std::jthread(std::move(task));
}

void SplitJob::join(const std::stop_token& stop) {
  std::optional<Written> joined;
  try {
    JobWriter writer(setup_, job_, info());
    const Result first = stand_in_for_first();
    int part = 0;
    while (const Written* written = part < parts_->count() ? wait_for_part(part, stop) : nullptr) {
      writer.append(*written, first);
      ++part;
    }
    // Each decoder opened the file for itself.
    if (fingerprint_of(job_.input) != job_.fingerprint) throw InputError("the file has changed");
    if (part == parts_->count()) joined = writer.finish();
  } catch (const InputError& error) {
    fail(error.diagnostic(), true);
  } catch (...) {
    fail(diagnostic_of(), false);
  }
  if (!joined) {
    const std::lock_guard lock(mutex_);
    if (error_ && !is_inputs_fault_) joined = Written{.error = error_};
  }
  if (joined) finish_(std::move(*joined));
  parts_->close();
}

const Written* SplitJob::wait_for_part(int part, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop, [&] { return error_ || store_.find(part) != nullptr; });
  return error_ || stop.stop_requested() ? nullptr : store_.find(part);
}

/// The files' headers need only the sizes, the types and the info.
Result SplitJob::stand_in_for_first() const {
  FramePool pool;
  Result first;
  io::open_source(job_.input, decoding_, io::ErrorText::cause)->read(first.input, pool);
  first.info = first.input.info;
  first.filtered =
      cv::Mat::zeros(first.input.size(), filtered_type(first.input.type(), setup_.options));
  if (aligns(setup_.options)) first.alignment.emplace();
  first.spectrum = cv::Mat::zeros(first.input.size(), CV_8U);
  return first;
}

}  // namespace fourcorner::batch
