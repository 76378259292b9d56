#include "proxy/gate/http/inflater.hpp"

#include <zlib.h>

#include <new>

#include "proxy/gate/http/message_reader.hpp"

namespace box::proxy::http {

Inflater::Inflater() : stream_(std::make_unique<z_stream>()) {
  constexpr int kEitherHeader = 32;
  if (inflateInit2(stream_.get(), MAX_WBITS + kEitherHeader) != Z_OK) throw std::bad_alloc();
}

Inflater::~Inflater() {
  inflateEnd(stream_.get());
}

void Inflater::feed(std::string_view compressed) {
  input_ = compressed;
  stream_->next_in = reinterpret_cast<Bytef*>(input_.data());
  stream_->avail_in = static_cast<uInt>(input_.size());
  needs_input_ = input_.empty();
}

std::string Inflater::take() {
  constexpr uInt kPieceBytes = 32U << 10U;
  std::string piece(kPieceBytes, '\0');
  stream_->next_out = reinterpret_cast<Bytef*>(piece.data());
  stream_->avail_out = kPieceBytes;
  const int result = inflate(stream_.get(), Z_SYNC_FLUSH);
  if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
    throw BadMessage("its compressed body is damaged");
  piece.resize(kPieceBytes - stream_->avail_out);
  is_whole_ = result == Z_STREAM_END;
  // A gzip file may have several members.
  if (is_whole_) inflateReset(stream_.get());
  needs_input_ = stream_->avail_in == 0 && (is_whole_ || stream_->avail_out > 0);
  return piece;
}

}  // namespace box::proxy::http
