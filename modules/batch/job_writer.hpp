#pragma once

#include <list>

#include "batch/manifest.hpp"
#include "io/sinks.hpp"
#include "io/tables.hpp"

namespace fourcorner::batch {

/// Writes all the files of one input. None appears unless `finish` is reached.
class JobWriter {
 public:
  JobWriter(const BatchRequest& request, const Options& options, const Job& job, SourceInfo info);

  void write(const Result& result);
  InputOutcome finish();

 private:
  using Draw = cv::Mat (*)(const Result&);
  struct Picture {
    std::unique_ptr<io::PictureSink> sink;
    Draw draw;
    bool has_frames_geometry;  ///< So that the frame's ImageInfo holds for it.
  };

  void open_files(const Result& first);
  void add_picture(Product product, bool needs_tiff, Draw draw);
  io::AtomicFile& add_file(const std::string& subfolder, const std::string& extension);

  const BatchRequest& request_;
  const Options& options_;
  const Job& job_;
  SourceInfo info_;
  InputOutcome outcome_;
  std::list<io::AtomicFile> files_;
  std::vector<Picture> pictures_;
  std::vector<std::unique_ptr<io::TableSink>> tables_;
};

}  // namespace fourcorner::batch
