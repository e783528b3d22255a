#pragma once

#include <opencv2/imgcodecs.hpp>

#include "support/program.hpp"

namespace fourcorner::test {

/// Has tifffile write the pages as an ImageJ hyperstack with voxels of 100 by 300 nm. `shape` is
/// "T,Z,C".
inline void write_hyperstack(const std::string& path, const std::vector<cv::Mat>& pages,
                             const std::string& shape) {
  cv::imwrite(path, pages, {cv::IMWRITE_TIFF_COMPRESSION, 1});
  output_of({"/usr/bin/python3", "-c",
             "import sys, tifffile\n"
             "pages = tifffile.imread(sys.argv[1], key=slice(None))\n"
             "tifffile.imwrite(sys.argv[1], pages.reshape(eval(sys.argv[2]) + pages.shape[1:]), "
             "imagej=True,\n"
             "    resolution=(10, 10), metadata={'axes': 'TZCYX', 'unit': 'um', 'spacing': 0.3})",
             path, shape});
}

}  // namespace fourcorner::test
