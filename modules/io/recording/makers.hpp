#pragma once

#include "io/image/tiff_directory.hpp"

namespace fourcorner::io {

/// Gives the first page of a MetaMorph STK or a Zeiss LSM an ImageJ description and resolution that
/// state its planes, their axes and their scale. Other files stay as they are.
void restate_as_imagej(InputFile& file, TiffDirectory& fields);

}  // namespace fourcorner::io
