#include <charconv>
#include <functional>
#include <utility>

#include "core/backend.hpp"
#include "core/passwords.hpp"
#include "io/cameras.hpp"
#include "io/demo.hpp"
#include "io/file_format.hpp"
#include "io/inputs.hpp"
#include "io/plugins.hpp"
#include "io/recording/find.hpp"
#include "io/recording/stack.hpp"

namespace fourcorner {
namespace io {
namespace {

namespace fs = std::filesystem;

int camera_number(std::string_view input) {
  if (const auto number = camera_at(std::string(input))) return *number;
  input.remove_prefix(camera_prefix.size());
  int number = -1;
  const auto parsed = std::from_chars(input.data(), input.data() + input.size(), number);
  if (parsed.ptr != input.data() + input.size() || number < 0) {
    throw InputError("a camera is named by its number, as in camera:0");
  }
  return number;
}

template <class Action>
auto naming(const std::string& name, Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    if (name.empty()) throw;
    throw InputError(error.diagnostic().about(name));
  }
}

std::unique_ptr<Source> open_bare(const std::string& input, const Decoding& decoding) {
  switch (kind_of(input)) {
    case InputKind::demo: return open_demo();
    case InputKind::camera: {
      const int number = camera_number(input);
      return opencv_plugin().open_camera(number, decoding.options.camera);
    }
    case InputKind::pipe:
    case InputKind::stream: return video_plugin().open_stream(input, decoding);
    default: break;
  }
  const FileFormat& format = format_of(input);
  if (format.refusal != nullptr) throw InputError(format.refusal);
  return format.open(input, decoding);
}

/// The frames of all the files in a folder, as one sequence.
class FolderSource final : public Source {
 public:
  FolderSource(const fs::path& folder, Decoding decoding) : decoding_(std::move(decoding)) {
    for (const FolderEntry& entry : list_folder(folder)) {
      if (!entry.error.empty()) throw InputError(entry.path.string() + ": " + entry.error);
      if (entry.skip_reason.empty()) files_.push_back(entry.path);
    }
    if (files_.empty()) throw InputError(folder.string() + ": the folder has no images or videos");
    members_ = find_recordings(files_);
  }

  SourceInfo info() const override { return {.frame_count = std::ssize(files_)}; }

  std::vector<Diagnostic> diagnostics() const override {
    std::vector<Diagnostic> all = earlier_warnings_;
    if (!current_) return all;
    for (const Diagnostic& warning : current_->diagnostics())
      all.push_back(warning.about(files_[next_file_ - 1]));
    return all;
  }

  bool read(Frame& frame, ImageAllocator& allocator) override {
    while (!current_ || !current_->read(frame, allocator)) {
      if (next_file_ == files_.size()) return false;
      earlier_warnings_ = diagnostics();
      current_.reset();
      const std::size_t file = next_file_++;
      current_ = std::make_unique<InputSource>(files_[file], decoding_, ErrorText::name_and_cause,
                                               members_[file]);
    }
    frame.index = next_index_++;
    // An empty context keeps the images before it out of its filters.
    if (current_->member().recording->kind() == Recording::Kind::series)
      frame.context = std::make_shared<FrameContext>();
    return true;
  }

 private:
  Decoding decoding_;
  std::vector<std::string> files_;
  std::vector<Member> members_;
  std::size_t next_file_ = 0;
  std::int64_t next_index_ = 0;
  std::unique_ptr<InputSource> current_;
  std::vector<Diagnostic> earlier_warnings_;
};

}  // namespace

InputError missing_file(const fs::path& file) {
  return InputError(Diagnostic{
      codes::missing_file, "its recording lacks the file " + file.filename().string(), {file}});
}

InputSource::InputSource(const std::string& input, const Decoding& decoding, ErrorText errors,
                         Member member, bool needs_whole)
    : SourceWrapper(nullptr),
      name_(errors == ErrorText::cause ? "" : without_passwords(input)),
      member_(std::move(member)) {
  naming(name_, [&] {
    inner_ = open_bare(input, decoding);
    const auto* const stack = dynamic_cast<const StackSource*>(inner_.get());
    const bool is_of_series =
        member_.recording && member_.recording->kind() == Recording::Kind::series;
    // A damaged file may have been taken for a single image, and its axes may be in one that is
    // gone.
    if (stack != nullptr && (!member_.recording || is_of_series))
      (is_of_series ? own_ : member_) = stack->member();
    if (!member_.recording || (is_of_series && info().frame_count > 1))
      member_ = {std::make_shared<Recording>(input, info())};
    const Recording& recording = *member_.recording;
    for (const Page& page : recording.pages_of(member_.file)) {
      if (needs_whole && recording.missing.contains(page.place.position))
        throw missing_file(recording.missing.at(page.place.position));
    }
  });
}

bool InputSource::read(Frame& frame, ImageAllocator& allocator) {
  if (!naming(name_, [&] { return inner_->read(frame, allocator); })) return false;
  const std::int64_t index = frame.index;
  frame.info.is_video = info().frame_rate > 0 || info().live;
  if (own_.recording) own_.recording->describe({own_.file, index}, frame);
  member_.recording->describe({member_.file, index}, frame);
  return true;
}

bool InputSource::seek(std::int64_t index) {
  return naming(name_, [&] { return inner_->seek(index); });
}

std::unique_ptr<Source> open_source(const std::string& input, const Decoding& decoding,
                                    ErrorText errors) {
  // A folder's errors name the file within it.
  if (kind_of(input) == InputKind::folder) return std::make_unique<FolderSource>(input, decoding);
  return std::make_unique<InputSource>(input, decoding, errors);
}

FetchFrame random_access(const Member& own, const Decoding& decoding, ImageAllocator& allocator) {
  return [own, decoding, &allocator, source = std::shared_ptr<InputSource>(),
          next = PageId()](PageId page) mutable {
    const auto open = [&] {
      const ErrorText errors = page.file == own.file ? ErrorText::cause : ErrorText::name_and_cause;
      source = std::make_shared<InputSource>(own.recording->files()[page.file], decoding, errors,
                                             Member{own.recording, page.file});
      next = {page.file, 0};
    };
    if (!source || page.file != next.file) open();
    if (page != next) source->seek(page.frame) ? void(next = page) : open();
    std::optional<Frame> frame;
    for (; next <= page; ++next.frame) {
      if (!source->read(frame.emplace(), allocator)) return std::optional<Frame>();
    }
    return frame;
  };
}

}  // namespace io

std::unique_ptr<Source> open_source(const std::string& input, const Options& options) {
  return io::open_source(input, {options}, io::ErrorText::name_and_cause);
}

}  // namespace fourcorner
