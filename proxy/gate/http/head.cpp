#include "proxy/gate/http/head.hpp"

#include <fmt/format.h>

namespace box::proxy::http {
namespace {

bool is_named(const Head::Field& field, std::string_view name) {
  return field.name.size() == name.size() && lower(field.name) == name;
}

}  // namespace

Strings Head::values(std::string_view name) const {
  Strings found;
  for (const Field& field : fields) {
    if (is_named(field, name)) found.push_back(field.value);
  }
  return found;
}

Strings Head::tokens(std::string_view name) const {
  Strings items = strings_of(split(lower(join(values(name), ",")), ','), trim);
  std::erase(items, "");
  return items;
}

void Head::remove(std::string_view name) {
  std::erase_if(fields, [&](const Field& field) { return is_named(field, name); });
}

void Head::set(const std::string& name, std::string value) {
  remove(lower(name));
  fields.push_back({name, std::move(value)});
}

std::string Head::serialize() const {
  const char* version = is_http_1_0 ? "HTTP/1.0" : "HTTP/1.1";
  std::string text = method.empty() ? fmt::format("{} {:03} {}\r\n", version, status, reason)
                                    : fmt::format("{} {} {}\r\n", method, target, version);
  for (const Field& field : fields)
    text.append(field.name).append(": ").append(field.value).append("\r\n");
  return text + "\r\n";
}

void append_body(std::string& output, Head::Framing framing, std::string_view piece, bool is_last) {
  if (framing != Head::Framing::chunks) {
    output += piece;
    return;
  }
  if (!piece.empty())
    output.append(fmt::format("{:x}\r\n", piece.size())).append(piece).append("\r\n");
  if (is_last) output += "0\r\n\r\n";
}

}  // namespace box::proxy::http
