#include "base/text/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <dtl/dtl.hpp>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/text/terminal.hpp"
#include "base/text/text.hpp"

namespace box {
namespace {

using Lines = std::span<const std::string>;

Strings lines_of(std::string_view text) {
  text = without_byte_order_mark(text);
  if (text.ends_with('\n')) text.remove_suffix(1);
  Strings lines = split(text, '\n');
  for (std::string& line : lines) {
    if (line.ends_with('\r')) line.pop_back();
  }
  return lines;
}

// Returns the shortest edit, as one of " -+" for each line of the diff.
std::string shortest_edit(Lines before, Lines after) {
  // dtl puts removals before additions only if the first text is not the shorter one.
  constexpr std::string_view kFiller = "\n";
  std::vector<std::string_view> filled(before.begin(), before.end());
  filled.resize(std::max(before.size(), after.size()), kFiller);
  dtl::Diff<std::string_view> diff(filled, {after.begin(), after.end()});
  // This bounds the search: after some thousand edits, all that is left counts as replaced. Its
  // newer name, enableTrivial(), doesn't compile in dtl 1.20.
  diff.onUnserious();
  diff.compose();
  std::string script;
  for (const auto& [line, edit] : diff.getSes().getSequence()) {
    if (line == kFiller) continue;
    script += edit.type == dtl::SES_ADD ? '+' : edit.type == dtl::SES_DELETE ? '-' : ' ';
  }
  return script;
}

// Returns the positions of the lines that occur once in each text. If any of them moved, it returns
// none, because only the full search can tell which lines stayed.
std::vector<std::pair<size_t, size_t>> anchors_of(const Strings& before, const Strings& after) {
  struct Seen {
    size_t in_before = 0;
    size_t in_after = 0;
    size_t position_after = 0;
  };
  std::unordered_map<std::string_view, Seen> seen;
  for (const std::string& line : before) ++seen[line].in_before;
  for (size_t at = 0; at < after.size(); ++at) {
    Seen& line = seen[after[at]];
    ++line.in_after;
    line.position_after = at;
  }
  std::vector<std::pair<size_t, size_t>> anchors;
  for (size_t at = 0; at < before.size(); ++at) {
    const Seen& line = seen[before[at]];
    if (line.in_before != 1 || line.in_after != 1) continue;
    if (!anchors.empty() && anchors.back().second > line.position_after) return {};
    anchors.emplace_back(at, line.position_after);
  }
  return anchors;
}

// Searching only between anchors keeps a file with many small edits quick, and within that bound.
std::string edit_script(const Strings& before, const Strings& after) {
  std::string script;
  size_t old_at = 0;
  size_t new_at = 0;
  for (const auto& [old_anchor, new_anchor] : anchors_of(before, after)) {
    script += shortest_edit(Lines(before).subspan(old_at, old_anchor - old_at),
                            Lines(after).subspan(new_at, new_anchor - new_at));
    script += ' ';
    old_at = old_anchor + 1;
    new_at = new_anchor + 1;
  }
  return script + shortest_edit(Lines(before).subspan(old_at), Lines(after).subspan(new_at));
}

}  // namespace

std::string line_diff(std::string_view before, std::string_view after, size_t context) {
  return unified_hunks(lines_of(before), lines_of(after), context, [](std::string_view line) {
    return printable(replace_all(line, "\t", "    "));
  });
}

std::string unified_hunks(const Strings& old_lines, const Strings& new_lines, size_t context,
                          const std::function<std::string(std::string_view)>& show) {
  const std::string script = edit_script(old_lines, new_lines);
  const size_t last_edit = script.find_last_not_of(' ');
  std::string text;
  size_t old_at = 0;
  size_t new_at = 0;
  for (size_t done = 0, first = 0;
       (first = script.find_first_not_of(' ', done)) != std::string::npos;) {
    const size_t skipped = first - done - std::min(context, first - done);
    const size_t gap =
        std::min(script.find(std::string(2 * context + 1, ' '), first), last_edit + 1);
    const std::string_view hunk =
        std::string_view(script).substr(done + skipped, gap + context - done - skipped);
    old_at += skipped;
    new_at += skipped;
    const auto range = [&](size_t at, char others) {
      const size_t count = hunk.size() - std::count(hunk.begin(), hunk.end(), others);
      return fmt::format("{},{}", count == 0 ? at : at + 1, count);
    };
    text += fmt::format("@@ -{} +{} @@\n", range(old_at, '+'), range(new_at, '-'));
    for (const char mark : hunk) {
      text += mark + show(mark == '+' ? new_lines[new_at] : old_lines[old_at]) + "\n";
      if (mark != '+') ++old_at;
      if (mark != '-') ++new_at;
    }
    done += skipped + hunk.size();
  }
  return text;
}

std::string changed_lines(std::string_view before, std::string_view after) {
  const Strings old_lines = split(before, '\n');
  const Strings new_lines = split(after, '\n');
  std::string text;
  auto old_line = old_lines.begin();
  auto new_line = new_lines.begin();
  for (const char mark : edit_script(old_lines, new_lines)) {
    if (mark != ' ')
      text += fmt::format("{} {}\n", mark, printable(mark == '+' ? *new_line : *old_line));
    if (mark != '+') ++old_line;
    if (mark != '-') ++new_line;
  }
  return text;
}

}  // namespace box
