#pragma once

#include "for_app/saving.hpp"

namespace fourcorner::app::viewer {

/// Creates an empty file under the first free name of fourcorner-1.EXT, fourcorner-2.EXT and so on,
/// so that no other window takes it. Throws OutputError.
std::filesystem::path claim_name(const std::filesystem::path& folder, const std::string& extension);

/// A file that takes a name from `claim_name` once it is complete.
class NewFile {
 public:
  NewFile(const std::filesystem::path& folder, const std::string& extension);

  io::AtomicFile& file() { return file_; }
  std::filesystem::path commit();

 private:
  io::AtomicFile file_;
};

}  // namespace fourcorner::app::viewer
