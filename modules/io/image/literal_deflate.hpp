#pragma once

#include <isa-l/igzip_lib.h>

#include <memory>
#include <string>

namespace fourcorner::io {

/// A zlib stream that only gives each byte a Huffman code. A photo's differences seldom repeat, and
/// the search for repeats takes three quarters of a `Deflater`'s time. ISA-L makes the codes, but
/// cannot leave that search out.
class LiteralDeflater {
 public:
  /// Returns the stream's next bytes, valid until the next call. A new stream starts after the end.
  std::string_view add(std::string_view bytes, bool is_end);

 private:
  void make_codes(std::string_view bytes);

  std::unique_ptr<isal_huff_histogram> counts_ = std::make_unique<isal_huff_histogram>();
  std::unique_ptr<isal_hufftables> codes_ = std::make_unique<isal_hufftables>();
  std::string packed_;
  bool has_begun_ = false;
  std::uint32_t checksum_ = 0;
  std::uint64_t spare_bits_ = 0;
  unsigned spare_count_ = 0;
};

}  // namespace fourcorner::io
