#pragma once

#include <isa-l/igzip_lib.h>

#include <memory>
#include <string>
#include <vector>

#include "fourcorner/error.hpp"

namespace fourcorner::io {

/// A zlib stream by ISA-L, which takes a fraction of zlib's time for a result of the same size.
class Deflater {
 public:
  Deflater() {
    isal_deflate_init(stream_.get());
    stream_->level = 1;  // Photos gain little from a slower search for matches.
    stream_->level_buf = workspace_.data();
    stream_->level_buf_size = workspace_.size();
    stream_->gzip_flag = IGZIP_ZLIB;
  }

  /// Returns the stream's next bytes, valid until the next call. A new stream starts after the end.
  std::string_view add(std::string_view bytes, bool is_end) {
    filled_ = 0;
    // ISA-L's fast routine hashes the stream's own address in place of its third byte, so files
    // would differ from run to run. A block this short goes through another routine.
    constexpr std::size_t opening_bytes = 8;
    if (stream_->total_in == 0 && bytes.size() > opening_bytes) {
      compress(bytes.substr(0, opening_bytes), SYNC_FLUSH, false);
      bytes.remove_prefix(opening_bytes);
    }
    compress(bytes, NO_FLUSH, is_end);
    if (is_end) {
      isal_deflate_reset(stream_.get());
      stream_->gzip_flag = IGZIP_ZLIB;
    }
    return {packed_.data(), filled_};
  }

 private:
  void compress(std::string_view bytes, std::uint16_t flush, bool is_end) {
    stream_->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data()));
    stream_->avail_in = bytes.size();
    stream_->flush = flush;
    stream_->end_of_stream = is_end ? 1 : 0;
    while (is_end ? stream_->internal_state.state != ZSTATE_END : stream_->avail_in > 0) {
      if (filled_ == packed_.size()) packed_.resize(2 * filled_ + (1 << 16));
      stream_->next_out = reinterpret_cast<std::uint8_t*>(&packed_[filled_]);
      stream_->avail_out = packed_.size() - filled_;
      if (isal_deflate(stream_.get()) != COMP_OK) throw OutputError("compression has failed");
      filled_ = packed_.size() - stream_->avail_out;
    }
  }

  std::vector<std::uint8_t> workspace_ = std::vector<std::uint8_t>(ISAL_DEF_LVL1_DEFAULT);
  std::unique_ptr<isal_zstream> stream_ = std::make_unique<isal_zstream>();
  std::string packed_;
  std::size_t filled_ = 0;
};

}  // namespace fourcorner::io
