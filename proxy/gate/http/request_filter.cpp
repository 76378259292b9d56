#include "proxy/gate/http/request_filter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "policy/http_path.hpp"
#include "proxy/gate/http/request_checks.hpp"

namespace box::proxy::http {

RequestFilter::RequestFilter(const Origin& origin, const policy::HttpRules& rules, KeySwap& swap)
    : origin_(origin),
      rules_(rules),
      swap_(swap),
      reader_(MessageReader::make(MessageReader::Kind::request)) {}

bool RequestFilter::read_head(std::string_view& input) {
  // Some old clients send a spare line end after a body.
  while (!has_begun_ && input.starts_with("\r\n")) input.remove_prefix(2);
  has_begun_ = has_begun_ || (!input.empty() && input != "\r");
  if (!has_begun_ || !reader_->read_head(input, head_)) return false;
  require_plain_request(head_, origin_.host, origin_.port);
  summary_ = {.method = head_.method,
              .path = policy::normal_path(cut(head_.target, '?').first),
              .is_websocket = head_.method == "GET" && head_.framing == Head::Framing::no_body &&
                              head_.tokens("upgrade") == Strings{"websocket"}};
  return true;
}

std::optional<policy::Refusal> RequestFilter::judge() {
  if (rules_.has_rules_for(origin_.host, origin_.port)) {
    if (auto refusal = check_rules()) return refusal;
    // The host gets the path that the rules saw.
    head_.target.replace(0, head_.target.find('?'), summary_.path);
  }
  keep_response_readable();
  // Some servers ignore such a body, and would read it as a further request.
  if (head_.framing != Head::Framing::no_body && has({"GET", "HEAD", "OPTIONS"}, head_.method))
    head_.set("Connection", "close");
  if (fill_in_keys() && !origin_.may_carry_keys) {
    return policy::Refusal{
        kCleartextRule,
        fmt::format("a request to {} had a bound key in plain HTTP; give the server an https "
                    "address, or drop --secret-for",
                    origin_.host)};
  }
  if (origin_.may_carry_keys) body_.emplace(swap_.for_body());
  return std::nullopt;
}

std::optional<policy::Refusal> RequestFilter::check_rules() const {
  if (overrides_request_line(head_)) {
    return policy::Refusal{
        policy::kHttpRule,
        fmt::format("a request to {} asked to be taken for another method or path, which "
                    "network.http could not check",
                    origin_.host)};
  }
  return rules_.check(origin_.host, origin_.port,
                      summary_.is_websocket ? policy::kWebSocketMethod : summary_.method,
                      summary_.path);
}

// The host must not answer in a protocol or an encoding that hides a key from the gate.
void RequestFilter::keep_response_readable() {
  if (!summary_.is_websocket) head_.remove("upgrade");
  head_.remove("sec-websocket-extensions");
  head_.remove("te");
  if (swap_.for_responses().empty()) return;
  const auto is_gzip = [](const std::string& coding) { return coding.starts_with("gzip"); };
  const bool may_compress = std::ranges::any_of(head_.tokens("accept-encoding"), is_gzip) &&
                            head_.values("range").empty();
  head_.set("Accept-Encoding", may_compress ? "gzip" : "identity");
}

// Returns true if the head now has a key.
bool RequestFilter::fill_in_keys() {
  bool has_key = false;
  const auto update = [&](std::string& text, std::string filled) {
    has_key = has_key || filled != text;
    text = std::move(filled);
  };
  for (Head::Field& field : head_.fields) {
    // These two were checked as they are.
    if (!has({"host", "content-length"}, lower(field.name)))
      update(field.value, swap_.fill_header(field.value));
  }
  if (const size_t mark = head_.target.find('?'); mark != std::string::npos) {
    const std::string query = head_.target.substr(mark + 1);
    look_for_placeholder(query, &policy::KeyBinding::in_query);
    update(head_.target, head_.target.substr(0, mark + 1) + swap_.fill_query(query));
  }
  return has_key;
}

bool RequestFilter::pass_body(std::string_view& input, std::string& output) {
  const std::string_view piece = reader_->read_body(input);
  if (piece.empty() && !is_done()) return false;
  look_for_placeholder(piece, &policy::KeyBinding::in_body);
  append_body(output, head_.framing, body_ ? body_->pass(piece, is_done()) : std::string(piece),
              is_done());
  return true;
}

void RequestFilter::look_for_placeholder(std::string_view text, bool policy::KeyBinding::*place) {
  const std::string name = swap_.key_left_in(text, place);
  if (name.empty()) return;
  advice_ = fmt::format(
      "the server put {0} in the {1} of a request to {2}, where it stays a placeholder; if the "
      "service wants it in a field there, name that with --secret-in {0}={1}:FIELD",
      name, place == &policy::KeyBinding::in_query ? "query" : "body", origin_.host);
}

}  // namespace box::proxy::http
