#pragma once

#include "viewer/play/playlist.hpp"

namespace fourcorner::app::viewer {

struct ExportFormat {
  std::string name;
  std::vector<std::string> extensions;  ///< The usual one first, and with their dots.
  OutputOptions output;                 ///< With which a batch writes it.
};

/// Those that can hold the result for that file. The one that `output` itself gives comes first.
std::vector<ExportFormat> export_formats(const OutputOptions& output, const Place& place,
                                         const Result& result);

}  // namespace fourcorner::app::viewer
