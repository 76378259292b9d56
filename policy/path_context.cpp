#include "policy/path_context.hpp"

#include <algorithm>

#include "base/workspace.hpp"

namespace box::policy {
namespace {

bool is_file_url(std::string_view text) {
  return folds_to(text.substr(0, 5), "file:");
}

// The URL parsers of the official SDKs drop tabs and line ends, trim control characters, and take a
// backslash for a slash.
std::string as_url_parsers_read(std::string_view text) {
  const auto is_blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  std::string url(text);
  std::erase_if(url, [](char c) { return c == '\t' || c == '\r' || c == '\n'; });
  std::ranges::replace(url, '\\', '/');
  return url;
}

}  // namespace

std::string PathContext::normalise(std::string_view path) const {
  std::string decoded;
  path = trim(path);
  if (is_file_url(path)) {
    path = path.substr(5, path.find_first_of("?#") - 5);
    if (path.starts_with("//")) path.remove_prefix(std::min(path.size(), path.find('/', 2)));
    path = decoded = percent_decoded(path);
  }
  path = cut(path, '\0').first;
  const bool at_home = starts_in(path, "~");
  std::string normal(at_home ? std::string_view(home) : path.starts_with('/') ? "" : kWorkspace);
  for (path.remove_prefix(at_home ? 1 : 0); !path.empty();) {
    const auto [part, rest] = cut(path, '/');
    if (part == "..") {
      normal.erase(std::min(normal.size(), normal.rfind('/')));
    } else if (!part.empty() && part != ".") {
      normal.append(1, '/').append(part);
    }
    path = rest;
  }
  for (const std::string& alias : workspace_aliases) {
    if (starts_in(normal, alias)) return normal.replace(0, alias.size(), kWorkspace);
  }
  return normal.empty() ? "/" : normal;
}

bool starts_in(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

bool names_file(const std::string& uri) {
  const std::string url = as_url_parsers_read(uri);
  return is_file_url(url) || !contains(cut(url, '/').first, ":");
}

Strings other_readings(const std::string& text) {
  if (!contains(text, ":")) return {};
  const std::string url = as_url_parsers_read(text);
  if (!is_file_url(url)) return {};
  Strings readings;
  if (url != text) readings.push_back(url);
  // A server that knows no URLs takes "file:x?/../.env" for a relative path.
  if (contains(text, "..")) readings.push_back("./" + text);
  // One that only strips the scheme takes "file://.env" for a file, not for a host.
  const std::string_view rest = std::string_view(url).substr(5);
  if (rest.starts_with("//") && !rest.starts_with("///") && !rest.starts_with("//localhost/"))
    readings.push_back(percent_decoded(rest.substr(2)));
  return readings;
}

}  // namespace box::policy
