#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace fourcorner::io {

/// Returns the CRC-32 that zlib and PNG use, continued from `so_far`.
std::uint32_t crc32_of(std::string_view bytes, std::uint32_t so_far = 0);
/// Throws InputError if the file cannot be read.
std::uint32_t crc32_of_file(const std::filesystem::path& path, std::uint32_t so_far = 0);

}  // namespace fourcorner::io
