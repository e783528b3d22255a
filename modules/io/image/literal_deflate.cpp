#include "io/image/literal_deflate.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "fourcorner/error.hpp"

namespace fourcorner::io {
namespace {

static_assert(std::endian::native == std::endian::little);

struct BitWriter {
  char* out;
  std::uint64_t bits;
  unsigned count;

  /// It takes up to 56 bits, and touches eight bytes.
  void put(std::uint64_t code, unsigned length) {
    bits |= code << count;
    count += length;
    std::memcpy(out, &bits, sizeof bits);
    out += count / 8;
    bits >>= count & ~7U;
    count %= 8;
  }
};

}  // namespace

/// A sample serves, since even a byte that was never counted gets a code.
void LiteralDeflater::make_codes(std::string_view bytes) {
  // The step shares no factor with a pixel's size.
  constexpr int step = 7;
  std::ranges::fill(counts_->lit_len_histogram, 0);
  for (std::size_t i = 0; i < bytes.size(); i += step)
    counts_->lit_len_histogram[static_cast<std::uint8_t>(bytes[i])] += step;
  if (isal_create_hufftables(codes_.get(), counts_.get()) != 0)
    throw OutputError("compression has failed");
}

std::string_view LiteralDeflater::add(std::string_view bytes, bool is_end) {
  make_codes(bytes);
  const isal_hufftables& codes = *codes_;
  // No code has more than 15 bits.
  packed_.resize(std::max(packed_.size(), 2 * bytes.size() + ISAL_DEF_MAX_HDR_SIZE + 32));
  BitWriter writer{packed_.data(), spare_bits_, spare_count_};
  if (!std::exchange(has_begun_, true)) {
    writer.put(0x0178, 16);
    checksum_ = 1;
  }
  // The block's first bit says whether it is the last.
  writer.put((codes.deflate_hdr[0] & 0xfeU) | (is_end ? 1 : 0), 8);
  for (std::uint32_t i = 1; i < codes.deflate_hdr_count; ++i) writer.put(codes.deflate_hdr[i], 8);
  writer.put(
      codes.deflate_hdr[codes.deflate_hdr_count] & ((1U << codes.deflate_hdr_extra_bits) - 1),
      codes.deflate_hdr_extra_bits);

  const auto* next = reinterpret_cast<const std::uint8_t*>(bytes.data());
  const std::uint8_t* const end = next + bytes.size();
  checksum_ = isal_adler32(checksum_, next, bytes.size());
  for (; end - next >= 3; next += 3) {
    std::uint64_t three = 0;
    unsigned length = 0;
    for (int i = 0; i < 3; ++i) {
      three |= std::uint64_t{codes.lit_table[next[i]]} << length;
      length += codes.lit_table_sizes[next[i]];
    }
    writer.put(three, length);
  }
  for (; next != end; ++next) writer.put(codes.lit_table[*next], codes.lit_table_sizes[*next]);
  constexpr int end_of_block = 256;
  writer.put(codes.lit_table[end_of_block], codes.lit_table_sizes[end_of_block]);

  if (is_end) {
    writer.put(0, (8 - writer.count) % 8);
    for (const int shift : {24, 16, 8, 0}) writer.put(checksum_ >> shift & 0xffU, 8);
    has_begun_ = false;
  }
  spare_bits_ = writer.bits;
  spare_count_ = writer.count;
  return {packed_.data(), writer.out};
}

}  // namespace fourcorner::io
