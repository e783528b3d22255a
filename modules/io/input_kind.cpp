#include "io/cameras.hpp"
#include "io/inputs.hpp"

namespace fourcorner::io {

namespace fs = std::filesystem;

InputKind kind_of(const std::string& input) {
  // Not a path, or else a folder of results called "demo" would take its place. That is "./demo".
  if (input == "demo") return InputKind::demo;
  if (input == "-") return InputKind::pipe;
  std::error_code ignored;
  const fs::file_status status = fs::status(input, ignored);
  if (fs::is_character_file(status) && camera_at(input)) return InputKind::camera;
  if (fs::is_fifo(status)) return InputKind::pipe;
  if (fs::exists(status)) return fs::is_directory(status) ? InputKind::folder : InputKind::file;
  if (input.starts_with(camera_prefix)) return InputKind::camera;
  return input.find("://") == std::string::npos ? InputKind::file : InputKind::stream;
}

}  // namespace fourcorner::io
