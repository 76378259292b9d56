#include "proxy/gate/http/response_filter.hpp"

#include "proxy/gate/http/request_checks.hpp"

namespace box::proxy::http {
namespace {

constexpr unsigned kSwitchingProtocols = 101;
constexpr unsigned kPartialContent = 206;

}  // namespace

ResponseFilter::ResponseFilter(const Head& request, const Replacer& back)
    : back_(back),
      kind_(request.method == "HEAD" ? MessageReader::Kind::response_to_head
                                     : MessageReader::Kind::response),
      is_for_http_1_0_(request.is_http_1_0),
      may_upgrade_(!request.values("upgrade").empty()),
      reader_(MessageReader::make(kind_)),
      body_(back) {}

std::optional<unsigned> ResponseFilter::pass_head(std::string_view& input, std::string& output,
                                                  bool must_close) {
  Head response;
  for (;; reader_ = MessageReader::make(kind_)) {
    if (!reader_->read_head(input, response)) return std::nullopt;
    if (response.status / 100 != 1 || response.status == kSwitchingProtocols) break;
    output += back_.replaced(response.serialize());
  }
  require_clear_framing(response);
  if (response.status == kSwitchingProtocols &&
      (!may_upgrade_ || response.tokens("upgrade") != Strings{"websocket"} ||
       !response.tokens("sec-websocket-extensions").empty()))
    throw BadMessage("it switches to a protocol other than a plain WebSocket");
  ends_with_stream_ = response.framing == Head::Framing::end_of_stream;
  if (!back_.empty()) plan_decoding(response);
  framing_ = response.framing;
  if (must_close || is_unframed()) response.set("Connection", "close");
  output += back_.replaced(response.serialize());
  is_done_ = framing_ == Head::Framing::no_body;
  return response.status;
}

// A key can be found only in a decoded body, and the box gets the body that way too.
void ResponseFilter::plan_decoding(Head& response) {
  Strings codings = response.tokens("content-encoding");
  // Some storage services put a character set here, which leaves the bytes as they are.
  std::erase_if(codings, [](const std::string& coding) {
    return has({"identity", "none", "utf-8"}, coding);
  });
  if (codings.empty() || response.framing == Head::Framing::no_body) return;
  if (codings.size() > 1 || !has({"gzip", "x-gzip", "deflate"}, codings[0]) ||
      response.status == kPartialContent)
    throw BadMessage("it is compressed in a way in which a key could not be found");
  inflater_.emplace();
  response.remove("content-encoding");
  response.remove("content-length");
  if (response.framing != Head::Framing::length) return;
  const bool can_chunk = !is_for_http_1_0_ && !response.is_http_1_0;
  response.framing = can_chunk ? Head::Framing::chunks : Head::Framing::end_of_stream;
  if (can_chunk) response.set("Transfer-Encoding", "chunked");
}

bool ResponseFilter::pass_body(std::string_view& input, std::string& output) {
  if (inflater_ && !inflater_->needs_input()) {
    append_body(output, framing_, body_.pass(inflater_->take(), false), false);
    return true;
  }
  const std::string_view piece = reader_->read_body(input);
  if (!piece.empty() && inflater_) {
    inflater_->feed(piece);
  } else if (!piece.empty()) {
    append_body(output, framing_, body_.pass(piece, false), false);
  } else if (reader_->is_done()) {
    end_body(output);
  }
  return !piece.empty() || is_done_;
}

bool ResponseFilter::end_with_stream(std::string& output) {
  if (ends_with_stream_) end_body(output);
  return ends_with_stream_;
}

void ResponseFilter::end_body(std::string& output) {
  if (inflater_ && !inflater_->is_whole()) throw BadMessage("its compressed body is cut short");
  append_body(output, framing_, body_.pass({}, true), true);
  is_done_ = true;
}

}  // namespace box::proxy::http
