#pragma once

// What a command-line INPUT stands for.

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/device_decoders.hpp"
#include "core/recording.hpp"

namespace fourcorner::io {

enum class InputKind { file, folder, demo, camera, stream, pipe };

inline constexpr std::string_view camera_prefix = "camera:";

/// A path that does not exist is a file, which fails to open. "-" is standard input.
InputKind kind_of(const std::string& input);

/// Whether its frames cannot be read again.
inline bool is_live(InputKind kind) {
  return kind == InputKind::camera || kind == InputKind::stream || kind == InputKind::pipe;
}

struct FolderEntry {
  std::filesystem::path path;
  std::string skip_reason{};  ///< Set for what is not an image or video.
  std::string error{};        ///< Set for what cannot be reached or read.
};

/// Everything below `folder` but what is in `excluded`, in natural order. Links are followed, but
/// never back into a folder that holds them.
std::vector<FolderEntry> list_folder(const std::filesystem::path& folder,
                                     const std::vector<std::filesystem::path>& excluded = {});

/// Callers that show an input's name themselves want only the cause of its errors.
enum class ErrorText { name_and_cause, cause };

InputError missing_file(const std::filesystem::path& file);

/// Any input but a folder. Its frames have their places in its recording.
class InputSource final : public SourceWrapper {
 public:
  /// Without a `member`, it finds the recording that the file itself states. With `needs_whole`, it
  /// throws InputError if a position of its own lacks a file.
  InputSource(const std::string& input, const Decoding& decoding, ErrorText errors,
              Member member = {}, bool needs_whole = true);

  const Member& member() const { return member_; }
  bool read(Frame& frame, ImageAllocator& allocator) override;
  bool seek(std::int64_t index) override;

 private:
  std::string name_;  ///< It is empty if errors are to have the cause alone.
  Member member_;
  Member own_;  ///< An image of a series keeps the scale and the time that it states itself.
};

/// The public `open_source`, with a say in the decoder.
std::unique_ptr<Source> open_source(const std::string& input, const Decoding& decoding,
                                    ErrorText errors);

/// Reads the frames of a recording in any order, and keeps the last file open. Its errors name any
/// file but `own`.
FetchFrame random_access(const Member& own, const Decoding& decoding, ImageAllocator& allocator);

}  // namespace fourcorner::io
