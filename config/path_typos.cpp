#include "config/path_typos.hpp"

#include <algorithm>
#include <initializer_list>

#include "base/text/text.hpp"

namespace box::config {
namespace {

bool is_present(const Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

// A name may have spaces in it. It is taken for two if a word starts as names do, or is one.
bool is_list_with_spaces(const Path& folder, const std::string& text) {
  const Strings words = split(text, ' ');
  const auto is_name = [&](const std::string& word) {
    return !word.empty() && is_present(folder / word);
  };
  return words.size() > 1 && (contains(text, " .") || std::ranges::any_of(words, is_name));
}

}  // namespace

std::optional<std::string_view> typo_in_path(const Path& folder, const Path& relative) {
  Path missing;
  Path walked = folder;
  for (const Path& part : relative) {
    if (!is_present(walked /= part)) missing /= part;
  }
  const std::string& text = missing.native();
  if (contains_any(text, {"{"}))
    return "has braces, which no pattern takes; give each choice by itself";
  if (text.starts_with('!') && contains_any(text, {"*", "?"}))
    return "starts with '!', which makes no exception; leave it out";
  if (contains_any(text, {"\"", "`", "\u201C", "\u201D", "\u201E"}) || text.starts_with('\'') ||
      text.starts_with("\u2018") || text.starts_with("\u2019"))
    return "has quotes as part of the name; remove them";
  if (text.starts_with('-') || text.starts_with("\u2013") || text.starts_with("\u2014"))
    return "starts with a dash; in a YAML list, put a plain - and a space before each path";
  if (contains_any(text, {",", ";", "\n", "\t", "\uFF0C"}) || is_list_with_spaces(folder, text))
    return "looks like several paths; repeat the option for each, or write a list as [a, b]";
  if (text.starts_with('[') && text.ends_with(']'))
    return "has brackets as part of the name; remove them";
  if (contains(text, "\\")) return "has a backslash; part folders with /";
  if (contains_any(text, {"\u00A0", "\u200B", "\uFEFF"}))
    return "has a no-break or zero-width space in it; type it again";
  return std::nullopt;
}

}  // namespace box::config
