#pragma once

#include <memory>

#include "fourcorner/frame.hpp"
#include "fourcorner/io/atomic_file.hpp"

namespace fourcorner::io {

/// Writes a table into an AtomicFile, which must outlive it and which its owner commits.
class TableSink {
 public:
  virtual ~TableSink() = default;
  virtual void write(const Result& result) = 0;
  virtual void finish() {}
};

std::unique_ptr<TableSink> make_keypoint_sink(AtomicFile& file);

}  // namespace fourcorner::io
