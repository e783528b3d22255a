#include "io/checksum.hpp"

#include <isa-l/crc.h>

#include <climits>

#include "core/input_file.hpp"

namespace fourcorner::io {

std::uint32_t crc32_of(std::string_view bytes, std::uint32_t so_far) {
  return crc32_gzip_refl(so_far, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
}

std::uint32_t crc32_of_file(const std::filesystem::path& path, std::uint32_t so_far) {
  return crc32_of(InputFile(path).read(INT_MAX), so_far);
}

}  // namespace fourcorner::io
