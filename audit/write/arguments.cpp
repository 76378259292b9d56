#include "audit/write/arguments.hpp"

#include "base/json/string.hpp"
#include "base/text/digest.hpp"

namespace box::audit {
namespace {

constexpr size_t kFirstBytes = 256;
constexpr size_t kMaxNamed = 100;
// A member this small is kept ahead of larger ones, so that padding can't push a path out.
constexpr size_t kSmallBytes = 4096;

size_t size_of(const json::Item& member) {
  return member.key.raw().size() + member.value.raw().size() + 2;
}

std::string first_bytes(json::View value) {
  if (!value.is_string()) return std::string(head(value.raw(), kFirstBytes));
  std::string text;
  json::append_decoded(text, value.raw().substr(1, value.raw().size() - 2).substr(0, 4096));
  return std::string(head(text, kFirstBytes));
}

}  // namespace

void add_arguments(json::Object& record, json::View arguments) {
  const std::string_view whole = arguments.raw();
  if (whole.size() <= kMaxArgumentBytes) {
    record.sanitized("arguments", arguments ? arguments : json::View("{}"));
    return;
  }
  json::Object kept;
  json::Object named;
  size_t room = kMaxArgumentBytes;
  size_t left_out = 0;
  const json::View members = arguments.is_object() ? arguments : json::View();
  for (const bool small : {true, false}) {
    for (const json::Item& member : members.items()) {
      if ((size_of(member) <= kSmallBytes) != small) continue;
      if (size_of(member) <= room) {
        room -= size_of(member);
        kept.add(member.key.text(), member.value);
      } else if (++left_out <= kMaxNamed) {
        named.add(first_bytes(member.key), json::View(json::quote(first_bytes(member.value))));
      }
    }
  }
  if (!members) named.text("", first_bytes(arguments));
  json::Object cut;
  cut.object("members", named);
  if (left_out > kMaxNamed) cut.number("more", left_out - kMaxNamed);
  cut.number("bytes", whole.size()).text("sha256", sha256_hex(whole));
  record.object("arguments", kept).object("cut", cut);
}

}  // namespace box::audit
