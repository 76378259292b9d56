#include "policy/read_only_hint.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <algorithm>

#include "base/os/paths.hpp"

namespace box::policy {
namespace {

constexpr size_t kLongestErrorLine = 1000;

// Returns the text around the words in which systems and SQLite report such a write, or "".
std::string_view line_of_read_only_error(std::string_view text) {
  for (const std::string_view words : {"ead-only file system", "write a readonly database"}) {
    const size_t at = text.find(words);
    if (at == std::string_view::npos) continue;
    const size_t start = std::max(text.rfind('\n', at) + 1, at - std::min(at, kLongestErrorLine));
    return cut(text.substr(start, 2 * kLongestErrorLine), '\n').first;
  }
  return "";
}

// Python and Node quote the path after those words. Shells, Go and most tools put it before them.
std::string path_in_error(std::string_view line) {
  static const RE2 after(R"(ead-only file system[^'"]{0,20}['"]([^'"]+)['"])");
  static const RE2 quoted_before(R"(['"‘]([^'"‘’]+)['"’]: [Rr]ead-only file system)");
  static const RE2 before(R"(([^\s:'"]+): [Rr]ead-only file system)");
  std::string path;
  for (const RE2* pattern : {&after, &quoted_before, &before}) {
    if (RE2::PartialMatch(std::string(line), *pattern, &path)) break;
  }
  return path;
}

const PathContext::Place* place_holding(const std::string& path, const PathContext& paths) {
  const PathContext::Place* found = nullptr;
  for (const PathContext::Place& place : paths.places) {
    if (is_within(path, place.path) &&
        (found == nullptr || place.path.size() >= found->path.size()))
      found = &place;
  }
  return found;
}

}  // namespace

std::string read_only_hint(std::string_view failure, const PathContext& paths,
                           std::string_view when) {
  const std::string_view line = line_of_read_only_error(failure);
  if (line.empty()) return "";
  const Path named = path_in_error(line);
  // With no path to go by, the likeliest place is where the server works.
  const Path whole = Path(paths.working_folder) / (named.empty() ? "file" : named);
  const bool is_known = is_made_of(whole.native(), "/._-+@ ");
  const Path path = whole.is_absolute() ? tidy(whole) : "/";
  const PathContext::Place* place = place_holding(paths.normalise(path.native()), paths);
  if (place == nullptr || place->what.empty()) return "";
  const Path folder = path.parent_path().has_relative_path() ? path.parent_path() : path;
  return fmt::format("mcp-box blocked a write to {} {}; to allow it, ask the user to {}{}",
                     place->what, when,
                     replace_all(place->fix, "{}",
                                 !whole.is_absolute() ? "."
                                 : is_known           ? shell_line({folder})
                                                      : "FOLDER"),
                     place->fix.ends_with('.') ? "" : " in this server's entry.");
}

}  // namespace box::policy
