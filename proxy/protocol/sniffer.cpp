#include "proxy/protocol/sniffer.hpp"

#include <utility>

#include "base/json/scanner.hpp"
#include "proxy/protocol/limits.hpp"
#include "proxy/protocol/request_id.hpp"

namespace box::proxy {
namespace {

std::string text_of(std::string_view token) {
  return token.size() >= 2 && token.ends_with('"') ? json::View(token).text() : "";
}

}  // namespace

void Sniffer::feed(std::string_view bytes) {
  for (const char c : bytes) {
    if (!in_string_) {
      on_syntax(c);
      continue;
    }
    keep(c);
    in_string_ = escaped_ || c != '"';
    escaped_ = !escaped_ && c == '\\';
  }
}

void Sniffer::keep(char c) {
  if (depth_ <= 2 && token_.size() <= kMaxNameBytes) token_ += c;
}

void Sniffer::on_syntax(char c) {
  if (c == '{' || (c == '[' && depth_ > 0)) {
    ++depth_;
    token_.clear();
  } else if (depth_ > 0 && (c == ',' || c == '}' || c == ']')) {
    end_member();
    if (c != ',' && --depth_ == 0) end_envelope();
  } else if (c == ':' && (depth_ == 1 || depth_ == 2)) {
    (depth_ == 1 ? key_ : inner_key_) = text_of(std::exchange(token_, {}));
    if (key_ == "result" || key_ == "error") current_.has_outcome = true;
  } else if (static_cast<unsigned char>(c) > ' ') {
    // A quote in the text before a message begins no string.
    in_string_ = c == '"' && depth_ > 0;
    keep(c);
  }
}

void Sniffer::end_member() {
  if (depth_ == 1) {
    if (key_ == "id") current_.id = token_;
    if (key_ == "method") current_.method = text_of(token_);
    if (key_ == "jsonrpc") current_.says_jsonrpc = true;
    static const Strings known{"jsonrpc", "id", "method", "params", "result", "error"};
    if (!has(known, key_)) current_.has_other_keys = true;
    key_.clear();
  } else if (depth_ == 2) {
    if (key_ == "params" && inner_key_ == "name") current_.name = text_of(token_);
    inner_key_.clear();
  }
  token_.clear();
}

void Sniffer::end_envelope() {
  Envelope envelope = std::exchange(current_, {});
  if ((envelope.id.empty() && envelope.method.empty()) || found_.size() >= kMaxOpenRequests) return;
  if (!is_request_id(json::View(envelope.id)) || !json::parse("[" + envelope.id + "]")) {
    envelope.id.clear();
  }
  found_.push_back(std::move(envelope));
}

std::vector<Envelope> Sniffer::finish() {
  if (depth_ > 0) end_envelope();
  return std::exchange(*this, {}).found_;
}

std::vector<Envelope> sniff(std::string_view line) {
  Sniffer sniffer;
  sniffer.feed(line);
  return sniffer.finish();
}

}  // namespace box::proxy
