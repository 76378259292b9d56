#include "history/patch.hpp"

#include <fmt/format.h>

#include "base/text/diff.hpp"
#include "base/text/terminal.hpp"

namespace box::history {
namespace {

constexpr size_t kContextLines = 3;
constexpr std::string_view kNoNewline = "\n\\ No newline at end of file";

// Git writes each odd byte of a name in octal.
std::string quoted_path(const std::string& path) {
  if (printable(path) == path && is_valid_utf8(path) &&
      path.find_first_of("\"\\") == std::string::npos)
    return path;
  std::string text = "\"";
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = byte >= ' ' && byte <= '~' && c != '"' && c != '\\';
    text += is_plain ? std::string(1, c) : fmt::format("\\{:03o}", byte);
  }
  return text + "\"";
}

Strings exact_lines(std::string_view bytes) {
  Strings lines = split(bytes, '\n');
  if (!lines.empty() && !bytes.ends_with('\n')) lines.back() += kNoNewline;
  return lines;
}

std::string shown_line(std::string_view line, bool for_terminal) {
  const std::string_view ending = line.ends_with(kNoNewline) ? kNoNewline : "";
  line.remove_suffix(ending.size());
  std::string text;
  while (!line.empty()) {
    const std::string_view start = line;
    const char32_t character = take_character(line);
    const std::string_view bytes = start.substr(0, start.size() - line.size());
    const bool is_control = character < ' ' || (character >= 0x7F && character <= 0x9F);
    const bool is_layout =
        character == '\t' || (character == '\r' && line.empty() && !for_terminal);
    const bool is_escaped = !is_layout && (is_control || (for_terminal && character > '~'));
    text += is_escaped ? printable(bytes) : std::string(bytes);
  }
  return text.append(ending);
}

// This takes a change of one file, or of one link.
void add_file(Patch& patch, Store& store, const Change& change, bool for_terminal) {
  const auto& [path, before, after, is_moved_in] = change;
  const std::string old_name = quoted_path("a/" + path);
  const std::string new_name = quoted_path("b/" + path);
  patch.text += fmt::format("diff --git {} {}\n", old_name, new_name);
  if (!before.exists()) {
    patch.text += fmt::format("new file mode {:o}\n", after.is_link() ? S_IFLNK : after.mode);
  } else if (!after.exists()) {
    patch.text += fmt::format("deleted file mode {:o}\n", before.is_link() ? S_IFLNK : before.mode);
  } else if (before.mode != after.mode) {
    patch.text += fmt::format("old mode {:o}\nnew mode {:o}\n", before.mode, after.mode);
  }
  const std::string old_bytes = store.bytes_of(before);
  const std::string new_bytes = store.bytes_of(after);
  if (old_bytes == new_bytes) return;
  const std::string from = before.exists() ? old_name : "/dev/null";
  const std::string to = after.exists() ? new_name : "/dev/null";
  if (old_bytes.find('\0') != std::string::npos || new_bytes.find('\0') != std::string::npos) {
    patch.remark = "binary";
    patch.text += fmt::format("Binary files {} and {} differ\n", from, to);
    return;
  }
  const std::string hunks =
      unified_hunks(exact_lines(old_bytes), exact_lines(new_bytes), kContextLines,
                    [&](std::string_view line) { return shown_line(line, for_terminal); });
  for (const std::string& line : split(hunks, '\n')) {
    patch.added_lines += line.starts_with('+') ? 1 : 0;
    patch.removed_lines += line.starts_with('-') ? 1 : 0;
  }
  // A tab tells `patch` where a name with a space ends.
  const auto end_of = [](const std::string& name) { return contains(name, " ") ? "\t" : ""; };
  patch.text += fmt::format("--- {}{}\n+++ {}{}\n{}", from, end_of(from), to, end_of(to), hunks);
}

}  // namespace

// A line that starts with "#" says what a patch can't, and `git apply` passes over it.
Patch Patch::of(Store& store, const Change& change, bool for_terminal) {
  const auto& [path, before, after, is_moved_in] = change;
  const std::string name = quoted_path(change.shown_path());
  if (!before.is_kept() || !after.is_kept()) {
    return {.text = fmt::format("# {} was {}, but the history has no copy of it\n", name,
                                change.kind()),
            .remark = "not kept"};
  }
  if (before.is_folder() && after.is_folder()) {
    return {.text = fmt::format("# the folder {} changed its mode from {:o} to {:o}\n", name,
                                before.permissions(), after.permissions()),
            .remark = "folder"};
  }
  if (change.kind() != "changed" && (before.is_folder() || after.is_folder()))
    return {.text = fmt::format("# the folder {} was {}\n", name, change.kind()),
            .remark = "folder"};
  Patch patch;
  if (change.kind() != "changed" || (before.mode & S_IFMT) == (after.mode & S_IFMT)) {
    add_file(patch, store, change, for_terminal);
    return patch;
  }
  if (!before.is_folder()) add_file(patch, store, {path, before, {}}, for_terminal);
  if (!after.is_folder()) add_file(patch, store, {path, {}, after}, for_terminal);
  return patch;
}

}  // namespace box::history
