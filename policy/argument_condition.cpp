#include "policy/argument_condition.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <optional>

#include "base/json/scanner.hpp"
#include "base/json/string.hpp"
#include "base/text/units.hpp"
#include "base/workspace.hpp"
#include "policy/glob.hpp"

namespace box::policy {
namespace {

constexpr size_t kWorkspaceSize = std::string_view(kWorkspace).size();

bool starts_in(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

bool same_number(std::string_view a, std::string_view b) {
  const size_t sign = a.starts_with('-') ? 1 : 0;
  const auto size = parse_decimal(a.substr(sign));
  return size && b.starts_with('-') == a.starts_with('-') && size == parse_decimal(b.substr(sign));
}

// The two usual shapes, "**/name" and "/workspace/name/**", are quicker to compare than to match.
std::optional<bool> matches_plainly(std::string_view pattern, std::string_view path) {
  const auto is_name = [](std::string_view name) {
    return name.size() > 2 && is_made_of(name, "._-");
  };
  if (pattern.starts_with("**/") && is_name(pattern.substr(3)))
    return path.ends_with(pattern.substr(2));
  const std::string_view folder = pattern.substr(0, pattern.size() - 3);
  const bool plain = pattern.ends_with("/**") && folder != kWorkspace &&
                     starts_in(folder, kWorkspace) && is_name(folder.substr(kWorkspaceSize + 1));
  return plain ? std::optional(starts_in(path, folder)) : std::nullopt;
}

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

// Returns the other paths that some server would take a `file:` URL for.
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

std::shared_ptr<const re2::RE2> compile(const std::string& value, bool is_path,
                                        const yaml::Node& node) {
  re2::RE2::Options options;
  options.set_log_errors(false);
  options.set_dot_nl(is_path);
  const std::string source = node.checked([&] {
    return !is_path ? value
                    : path_expression(value.starts_with("**") ? value : Places().normalise(value));
  });
  auto expression = std::make_shared<re2::RE2>(source, options);
  if (!expression->ok())
    node.fail(fmt::format("'{}' is not a pattern that RE2 takes: {}", value, expression->error()));
  return expression;
}

}  // namespace

std::string Places::normalise(std::string_view path) const {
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

const Strings& ArgumentTest::keys() {
  static const Strings all{"equals", "matches", "path", "not_equals", "not_matches", "not_path"};
  return all;
}

ArgumentTest::ArgumentTest(const yaml::Node& rule) : arguments_(rule["argument"].texts()) {
  for (size_t at = 0; at < keys().size(); ++at) {
    if (!rule[keys()[at]].present()) continue;
    if (!key_.empty())
      rule[keys()[at]].fail(
          fmt::format("a rule has one test, and this has '{}' too; make two rules", key_));
    key_ = keys()[at];
    kind_ = static_cast<Kind>(at % 3);
    negated_ = at >= 3;
  }
  if (key_.empty()) rule.fail("this rule's 'argument' needs a test: " + join(keys(), ", "));
  const yaml::Node& test = rule[key_];
  values_ = test.texts();
  if (arguments_.empty()) test.fail("name the 'argument' that this tests");
  if (values_.empty()) test.fail(fmt::format("'{}' needs a value", key_));
  for (const std::string& argument : arguments_) {
    paths_.push_back(split(argument, '.'));
    if (argument.empty() || has(paths_.back(), "") || contains(argument, "[")) {
      rule["argument"].fail(
          fmt::format("'{}' is not a dotted path, such as edits.*.path", argument));
    }
  }
  if (kind_ == Kind::equals) return;
  for (const std::string& value : values_)
    expressions_.push_back(compile(value, kind_ == Kind::path, test));
}

struct ArgumentTest::Search {
  const Places& places;
  bool fired = false;
  bool found = false;  // Under the very keys; a server may ignore those in another case.
};

bool ArgumentTest::fires(json::View arguments, const Places& places) const {
  Search search{places};
  for (const Strings& path : paths_) select(arguments, path, 0, true, search);
  return search.fired || (negated_ && !search.found);
}

bool ArgumentTest::finds_argument(json::View arguments) const {
  const Places anywhere;
  Search search{anywhere};
  for (const Strings& path : paths_) select(arguments, path, 0, true, search);
  return search.found || search.fired;
}

std::string ArgumentTest::arguments_of_read(const std::string& uri) const {
  const std::string url = as_url_parsers_read(uri);
  const bool is_file = is_file_url(url) || !contains(cut(url, '/').first, ":");
  const Strings path = kind_ == Kind::path && is_file ? paths_.front() : Strings{"uri"};
  std::string arguments = json::quote(uri);
  for (const std::string& key : Strings(path.rbegin(), path.rend()))
    arguments = json::Object().add(key, json::View(arguments)).str();
  return arguments;
}

void ArgumentTest::select(json::View value, const Strings& path, size_t depth, bool exact,
                          Search& search) const {
  if (search.fired) return;
  const bool at_end = depth == path.size();
  if (at_end && !value.is_array()) {
    search.found = search.found || exact;
    search.fired = meets(value, search.places) != negated_;
  }
  // Some servers take a list or an object that a model sent as a string of JSON.
  if (value.is_string() && !negated_ && value.raw().size() > 3 &&
      contains("[{ \\", value.raw().substr(1, 1))) {
    const std::string text = value.text();
    if (const json::View inner = json::parse(text)) select(inner, path, depth, exact, search);
  }
  size_t index = 0;
  for (const auto& [key, part] : value.items()) {
    if (!key) {
      // A list is checked element by element, with or without a `*` for it.
      const bool named = !at_end && (path[depth] == "*" || parse_count(path[depth]) == index++);
      if (named || at_end || !parse_count(path[depth]))
        select(part, path, depth + (named ? 1 : 0), exact, search);
    } else if (!at_end && (path[depth] == "*" || key.equals(path[depth]))) {
      select(part, path, depth + 1, exact, search);
    } else if (!at_end && folds_to(cut(key.text(), '\0').first, path[depth])) {
      select(part, path, depth + 1, false, search);
    }
  }
}

bool ArgumentTest::meets(json::View value, const Places& places) const {
  if (value.is_object() || (negated_ && kind_ != Kind::equals && !value.is_string())) return false;
  const std::string text = value.plain();
  if (kind_ == Kind::path) {
    // The rule fires if it would for any reading.
    const auto fires_for = [&](const std::string& reading) {
      return path_meets(places.normalise(reading), places) != negated_;
    };
    return (fires_for(text) || std::ranges::any_of(other_readings(text), fires_for)) != negated_;
  }
  if (kind_ == Kind::equals) {
    return std::any_of(values_.begin(), values_.end(), [&](const std::string& wanted) {
      return text == wanted || (value.is_number() && same_number(text, wanted));
    });
  }
  return std::any_of(expressions_.begin(), expressions_.end(), [&](const auto& expression) {
    return re2::RE2::PartialMatch(text, *expression);
  });
}

bool ArgumentTest::path_meets(const std::string& path, const Places& places) const {
  for (size_t at = 0; at < values_.size(); ++at) {
    if (const auto plainly = matches_plainly(values_[at], path)) {
      if (*plainly) return true;
      continue;
    }
    if (re2::RE2::FullMatch(path, *expressions_[at])) return true;
    // The pattern may name the workspace by its host path too.
    for (const std::string& alias : places.workspace_aliases) {
      if (starts_in(values_[at], alias) && starts_in(path, kWorkspace) &&
          re2::RE2::FullMatch(alias + path.substr(kWorkspaceSize), *expressions_[at])) {
        return true;
      }
    }
  }
  return false;
}

std::string ArgumentTest::demand() const {
  const char* verb = kind_ == Kind::equals    ? "be"
                     : kind_ == Kind::matches ? "match"
                                              : "be a path like";
  return fmt::format("'{}' must {}{} {}", join(arguments_, "' or '"), negated_ ? "" : "not ", verb,
                     join(values_, " or "));
}

void ArgumentTest::describe(json::Object& rule) const {
  rule.texts("argument", arguments_).texts(key_, values_);
}

}  // namespace box::policy
