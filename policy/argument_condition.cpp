#include "policy/argument_condition.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <optional>

#include "base/json/scanner.hpp"
#include "base/json/string.hpp"
#include "base/text/case_fold.hpp"
#include "base/text/units.hpp"
#include "base/workspace.hpp"
#include "policy/glob.hpp"

namespace box::policy {
namespace {

constexpr size_t kWorkspaceSize = std::string_view(kWorkspace).size();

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

std::shared_ptr<const re2::RE2> expression_for(const std::string& value, bool is_path) {
  re2::RE2::Options options;
  options.set_log_errors(false);
  options.set_dot_nl(is_path);
  if (!is_path) return std::make_shared<re2::RE2>(value, options);
  return std::make_shared<re2::RE2>(
      path_expression(value.starts_with("**") ? value : PathContext().normalise(value)), options);
}

std::shared_ptr<const re2::RE2> compile(const std::string& value, bool is_path,
                                        const yaml::Node& node) {
  auto expression = node.checked([&] { return expression_for(value, is_path); });
  if (!expression->ok())
    node.fail(fmt::format("'{}' is not a pattern that RE2 takes: {}", value, expression->error()));
  return expression;
}

}  // namespace

const Strings& ArgumentCondition::keys() {
  static const Strings all{"equals", "matches", "path", "not_equals", "not_matches", "not_path"};
  return all;
}

ArgumentCondition::ArgumentCondition(const yaml::Node& rule)
    : arguments_(rule["argument"].texts()) {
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
  values_.texts = test.texts();
  if (arguments_.empty()) test.fail("name the 'argument' that this tests");
  if (values_.texts.empty()) test.fail(fmt::format("'{}' needs a value", key_));
  for (const std::string& argument : arguments_) {
    paths_.push_back(split(argument, '.'));
    if (argument.empty() || has(paths_.back(), "") || contains(argument, "[")) {
      rule["argument"].fail(
          fmt::format("'{}' is not a dotted path, such as edits.*.path", argument));
    }
  }
  if (kind_ == Kind::equals) return;
  for (const std::string& value : values_.texts)
    values_.expressions.push_back(compile(value, kind_ == Kind::path, test));
}

struct ArgumentCondition::Search {
  const PathContext& context;
  bool fired = false;
  bool found = false;  // The keys matched exactly. A server may ignore keys in another case.
};

bool ArgumentCondition::fires(json::View arguments, const PathContext& context) const {
  Search search{context};
  for (const Strings& path : paths_) select(arguments, path, 0, true, search);
  return search.fired || (negated_ && !search.found);
}

bool ArgumentCondition::finds_argument(json::View arguments) const {
  const PathContext anywhere;
  Search search{anywhere};
  for (const Strings& path : paths_) select(arguments, path, 0, true, search);
  return search.found || search.fired;
}

std::string ArgumentCondition::arguments_of_read(const std::string& uri) const {
  const Strings path = kind_ == Kind::path && names_file(uri) ? paths_.front() : Strings{"uri"};
  std::string arguments = json::quote(uri);
  for (const std::string& key : Strings(path.rbegin(), path.rend()))
    arguments = json::Object().add(key, json::View(arguments)).str();
  return arguments;
}

void ArgumentCondition::select(json::View value, const Strings& path, size_t depth, bool exact,
                               Search& search) const {
  if (search.fired) return;
  const bool at_end = depth == path.size();
  if (at_end && !value.is_array()) {
    search.found = search.found || exact;
    search.fired = meets(value, search.context) != negated_;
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

bool ArgumentCondition::meets(json::View value, const PathContext& context) const {
  if (value.is_object() || (negated_ && kind_ != Kind::equals && !value.is_string())) return false;
  const std::string text = value.plain();
  if (kind_ == Kind::path) {
    // The rule fires if it would for any reading.
    const auto fires_for = [&](const std::string& reading) {
      return path_meets(context.normalise(reading), context) != negated_;
    };
    return (fires_for(text) || std::ranges::any_of(other_readings(text), fires_for)) != negated_;
  }
  if (kind_ == Kind::equals) {
    return std::any_of(values_.texts.begin(), values_.texts.end(), [&](const std::string& wanted) {
      return text == wanted || (value.is_number() && same_number(text, wanted));
    });
  }
  return std::any_of(
      values_.expressions.begin(), values_.expressions.end(),
      [&](const auto& expression) { return re2::RE2::PartialMatch(text, *expression); });
}

bool ArgumentCondition::Patterns::match_path(const std::string& path,
                                             const Strings& workspace_aliases) const {
  for (size_t at = 0; at < texts.size(); ++at) {
    if (const auto plainly = matches_plainly(texts[at], path)) {
      if (*plainly) return true;
      continue;
    }
    if (re2::RE2::FullMatch(path, *expressions[at])) return true;
    // The pattern may name the workspace by its host path too.
    for (const std::string& alias : workspace_aliases) {
      if (starts_in(texts[at], alias) && starts_in(path, kWorkspace) &&
          re2::RE2::FullMatch(alias + path.substr(kWorkspaceSize), *expressions[at])) {
        return true;
      }
    }
  }
  return false;
}

bool ArgumentCondition::path_meets(const std::string& path, const PathContext& context) const {
  if (values_.match_path(path, context.workspace_aliases)) return true;
  // `not_path` lists what is allowed, and other spellings would only add to that.
  if (!context.ignores_case || negated_) return false;
  if (folded_values_.texts.empty()) {
    Patterns folded{strings_of(values_.texts, fold_file_name)};
    for (const std::string& text : folded.texts)
      folded.expressions.push_back(expression_for(text, true));
    folded_values_ = std::move(folded);
  }
  return folded_values_.match_path(fold_file_name(path),
                                   strings_of(context.workspace_aliases, fold_file_name));
}

std::string ArgumentCondition::demand() const {
  const char* verb = kind_ == Kind::equals    ? "be"
                     : kind_ == Kind::matches ? "match"
                                              : "be a path like";
  return fmt::format("'{}' must {}{} {}", join(arguments_, "' or '"), negated_ ? "" : "not ", verb,
                     join(values_.texts, " or "));
}

void ArgumentCondition::describe(json::Object& rule) const {
  rule.texts("argument", arguments_).texts(key_, values_.texts);
}

}  // namespace box::policy
