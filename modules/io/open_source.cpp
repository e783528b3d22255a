#include <charconv>
#include <functional>
#include <utility>

#include "core/passwords.hpp"
#include "fourcorner/error.hpp"
#include "io/cameras.hpp"
#include "io/demo.hpp"
#include "io/file_format.hpp"
#include "io/image/readers.hpp"
#include "io/inputs.hpp"
#include "io/plugins.hpp"

namespace fourcorner {
namespace io {
namespace {

namespace fs = std::filesystem;

class StillSource final : public Source {
 public:
  using Decode = std::function<Frame(ImageAllocator&)>;

  explicit StillSource(Decode decode) : decode_(std::move(decode)) {}

  SourceInfo info() const override { return {.frame_count = 1}; }

  bool read(Frame& frame, ImageAllocator& allocator) override {
    if (std::exchange(done_, true)) return false;
    frame = decode_(allocator);
    return true;
  }

 private:
  Decode decode_;
  bool done_ = false;
};

std::unique_ptr<Source> open_still(const fs::path& path,
                                   Frame (*read)(const fs::path&, ImageAllocator&)) {
  return std::make_unique<StillSource>(
      [=](ImageAllocator& allocator) { return read(path, allocator); });
}

std::unique_ptr<Source> open_jpeg(const fs::path& path, const Decoding& decoding) {
  if (!decoding.on_gpu || decoding.options.decoder != Decoder::gpu)
    return open_still(path, read_jpeg);
  return std::make_unique<StillSource>([path, gpu = decoding.on_gpu](ImageAllocator& allocator) {
    if (auto frame = read_jpeg_on_gpu(path, *gpu)) return std::move(*frame);
    return read_jpeg(path, allocator);
  });
}

std::unique_ptr<Source> open_file(const fs::path& path, const Decoding& decoding) {
  switch (format_by_content(path)) {
    case FileFormat::jpeg: return open_jpeg(path, decoding);
    case FileFormat::png: return open_still(path, read_png);
    case FileFormat::tiff: return open_tiff(path);
    case FileFormat::webp: return open_webp(path);
    case FileFormat::video: return video_plugin().open_video(path, decoding);
    case FileFormat::heif: return open_heif(path);
    case FileFormat::fits: return open_fits(path);
    case FileFormat::pdf: throw InputError(pdf_advice);
    case FileFormat::camera_raw: throw InputError(camera_raw_advice);
    case FileFormat::other_image:
    case FileFormat::unknown: break;
  }
  if (opencv_plugin().reads_image(path)) return open_still(path, read_with_opencv);
  return video_plugin().open_video(path, decoding);
}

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
auto naming(const std::string& input, Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(error.diagnostic().about(without_passwords(input)));
  }
}

/// Puts the input's name in front of its errors.
class NamedSource final : public Source {
 public:
  NamedSource(std::string input, const Decoding& decoding)
      : input_(std::move(input)),
        source_(naming(input_, [&] { return open_source(input_, decoding, ErrorText::cause); })) {}

  const std::string& input() const { return input_; }
  SourceInfo info() const override { return source_->info(); }
  void cancel() override { source_->cancel(); }
  std::vector<Diagnostic> diagnostics() const override { return source_->diagnostics(); }
  bool seek(std::int64_t index) override {
    return naming(input_, [&] { return source_->seek(index); });
  }
  bool read(Frame& frame, ImageAllocator& allocator) override {
    return naming(input_, [&] { return source_->read(frame, allocator); });
  }

 private:
  std::string input_;
  std::unique_ptr<Source> source_;
};

/// The frames of all the files in a folder, as one sequence.
class FolderSource final : public Source {
 public:
  FolderSource(const fs::path& folder, Decoding decoding) : decoding_(std::move(decoding)) {
    for (const FolderEntry& entry : list_folder(folder)) {
      if (!entry.error.empty()) throw InputError(entry.path.string() + ": " + entry.error);
      if (entry.skip_reason.empty()) files_.push_back(entry.path);
    }
    if (files_.empty()) throw InputError(folder.string() + ": the folder has no images or videos");
  }

  SourceInfo info() const override { return {.frame_count = std::ssize(files_)}; }

  std::vector<Diagnostic> diagnostics() const override {
    std::vector<Diagnostic> all = earlier_warnings_;
    if (!current_) return all;
    for (const Diagnostic& warning : current_->diagnostics())
      all.push_back(warning.about(current_->input()));
    return all;
  }

  bool read(Frame& frame, ImageAllocator& allocator) override {
    while (!current_ || !current_->read(frame, allocator)) {
      if (next_file_ == files_.size()) return false;
      earlier_warnings_ = diagnostics();
      current_.reset();
      current_ = std::make_unique<NamedSource>(files_[next_file_++], decoding_);
    }
    frame.index = next_index_++;
    return true;
  }

 private:
  Decoding decoding_;
  std::vector<fs::path> files_;
  std::size_t next_file_ = 0;
  std::int64_t next_index_ = 0;
  std::unique_ptr<NamedSource> current_;
  std::vector<Diagnostic> earlier_warnings_;
};

}  // namespace

std::unique_ptr<Source> open_source(const std::string& input, const Decoding& decoding,
                                    ErrorText errors) {
  const InputKind kind = kind_of(input);
  // A folder's errors name the file within it.
  if (kind == InputKind::folder) return std::make_unique<FolderSource>(input, decoding);
  if (errors == ErrorText::name_and_cause) return std::make_unique<NamedSource>(input, decoding);
  switch (kind) {
    case InputKind::demo: return open_demo();
    case InputKind::camera: {
      const int number = camera_number(input);
      return opencv_plugin().open_camera(number, decoding.options.camera);
    }
    case InputKind::stream: return video_plugin().open_stream(input, decoding);
    default: return open_file(input, decoding);
  }
}

}  // namespace io

std::unique_ptr<Source> open_source(const std::string& input, const Options& options) {
  return io::open_source(input, {options}, io::ErrorText::name_and_cause);
}

}  // namespace fourcorner
