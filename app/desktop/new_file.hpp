#pragma once

#include "io/atomic_file.hpp"

namespace fourcorner::app::viewer {

/// A file that, once complete, takes the first free name of fourcorner-1.EXT, fourcorner-2.EXT...
class NewFile {
 public:
  NewFile(const std::filesystem::path& folder, const std::string& extension);

  io::AtomicFile& file() { return file_; }
  std::filesystem::path commit();

 private:
  io::AtomicFile file_;
};

}  // namespace fourcorner::app::viewer
