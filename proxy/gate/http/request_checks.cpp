#include "proxy/gate/http/request_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text/units.hpp"
#include "policy/host_rule.hpp"
#include "proxy/gate/http/message_reader.hpp"

namespace box::proxy::http {
namespace {

// CGI and its heirs read Content_Length as Content-Length.
std::string letters_of(std::string_view name) {
  std::string letters = lower(name);
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  return letters;
}

bool is_framing_name(std::string_view name) {
  return has({"contentlength", "transferencoding", "host"}, letters_of(name));
}

bool names_destination(std::string_view value, std::string_view host, uint16_t port) {
  const size_t colon = value.find(':', value.starts_with('[') ? value.find(']') : 0);
  if (colon != std::string_view::npos && value.substr(colon + 1) != std::to_string(port))
    return false;
  const std::string_view name = value.substr(0, colon);
  const auto address = policy::Address::parse(name);
  return address ? policy::host_at(*address) == host : policy::host_name(name) == host;
}

}  // namespace

void require_clear_framing(const Head& message) {
  const Strings lengths = message.values("content-length");
  const Strings codings = message.values("transfer-encoding");
  if (lengths.size() + codings.size() > 1) throw BadMessage("it states its length more than once");
  if (!lengths.empty() && (lengths[0].size() > 18 || !parse_count(lengths[0])))
    throw BadMessage("its Content-Length is not a plain number");
  if (!codings.empty() && (lower(codings[0]) != "chunked" || message.is_http_1_0))
    throw BadMessage("its Transfer-Encoding is not HTTP/1.1's chunked");
}

void require_plain_request(const Head& request, std::string_view host, uint16_t port) {
  require_clear_framing(request);
  for (const Head::Field& field : request.fields) {
    if (is_framing_name(field.name) &&
        !has({"content-length", "transfer-encoding", "host"}, lower(field.name)))
      throw BadMessage("a header's name could be taken for another's");
  }
  // A proxy drops the headers that Connection names.
  if (std::ranges::any_of(request.tokens("connection"), is_framing_name))
    throw BadMessage("its Connection header names its length or its host");
  if (request.method == "CONNECT" || request.method.size() > 32 ||
      request.method.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ-_") != std::string::npos)
    throw BadMessage("its method is CONNECT, or is not a word in capitals");
  if (!request.target.starts_with('/') || contains(request.target, "#"))
    throw BadMessage("its target is not a path");
  const Strings hosts = request.values("host");
  if (hosts.size() != 1 || !names_destination(hosts[0], host, port))
    throw BadMessage(fmt::format("its Host header is not {}", policy::with_port(host, port)));
}

bool overrides_request_line(const Head& request) {
  const auto overrides = [](const Head::Field& field) {
    return has(
        {"xhttpmethodoverride", "xhttpmethod", "xmethodoverride", "xoriginalurl", "xrewriteurl"},
        letters_of(field.name));
  };
  const auto is_method = [](const std::string& parameter) {
    const std::string name = lower(percent_decoded(cut(parameter, '=').first));
    // PHP reads the first two alike, and Google's APIs take the third.
    return has({"_method", ".method", "$httpmethod"}, trim(name)) ||
           letters_of(name) == "xhttpmethodoverride";
  };
  const std::string query = replace_all(cut(request.target, '?').second, ";", "&");
  return std::ranges::any_of(request.fields, overrides) ||
         std::ranges::any_of(split(query, '&'), is_method);
}

}  // namespace box::proxy::http
