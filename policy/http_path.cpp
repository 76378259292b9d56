#include "policy/http_path.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text/text.hpp"

namespace box::policy {
namespace {

std::string with_normal_escapes(std::string_view path) {
  std::string normal;
  while (!path.empty()) {
    const std::string decoded = path[0] == '%' ? percent_decoded(path.substr(0, 3)) : "";
    const bool was_escaped = decoded.size() == 1 && path.size() >= 3;
    const char c = was_escaped ? decoded[0] : path[0];
    const bool is_plain =
        was_escaped ? is_made_of({&c, 1}, "-._~") : c > ' ' && c < 127 && c != '%';
    normal += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    path.remove_prefix(was_escaped ? 3 : 1);
  }
  return normal;
}

// Returns what follows each slash, with empty segments too.
Strings segments_of(std::string_view path) {
  return split(std::string(path.substr(1)) + "/", '/');
}

}  // namespace

std::string normal_path(std::string_view path) {
  const Strings segments = segments_of(with_normal_escapes(path));
  Strings kept;
  for (const std::string& segment : segments) {
    if (segment == ".." && !kept.empty()) kept.pop_back();
    if (segment != "." && segment != "..") {
      kept.push_back(segment);
    } else if (&segment == &segments.back()) {
      kept.emplace_back();
    }
  }
  return "/" + join(kept, "/");
}

std::string lenient_path(std::string_view path) {
  std::string slashed(path);
  for (const char* slash : {"%2F", "%5C", "\\"}) slashed = replace_all(slashed, slash, "/");
  std::string lenient = "/";
  for (const std::string& segment : segments_of(slashed)) {
    if (!lenient.ends_with('/')) lenient += '/';
    lenient += cut(segment, ';').first;
  }
  return lenient;
}

bool is_disguised_path(std::string_view path) {
  // A proxy may decode the path, and the server behind it may do so again.
  const std::string decoded = percent_decoded(percent_decoded(path));
  const auto is_dots = [](const std::string& segment) {
    return has({".", ".."}, trim(std::string_view(segment).substr(0, segment.find_first_of("?#"))));
  };
  return decoded.find('\0') != std::string::npos ||
         std::ranges::any_of(segments_of(lenient_path(decoded)), is_dots);
}

}  // namespace box::policy
