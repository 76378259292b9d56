#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/json/object.hpp"
#include "base/text/yaml.hpp"
#include "policy/path_context.hpp"

namespace re2 {
class RE2;
}

namespace box::policy {

// Tests a call's arguments for a rule. It fires on the calls that the rule must deny or ask about.
class ArgumentCondition {
 public:
  // Returns the keys of a rule that name a test, such as "equals" and "not_path".
  static const Strings& keys();
  // Reads the rule's `argument` and its one test. Throws a UsageError.
  explicit ArgumentCondition(const yaml::Node& rule);

  bool fires(json::View arguments, const PathContext& context) const;
  // Returns true if one of the arguments that it tests is there.
  bool finds_argument(json::View arguments) const;
  // Returns the arguments as which it sees a read of this resource: the URI under `uri` or, if it
  // tests paths and the URI is a file's, under the name of its own argument.
  std::string arguments_of_read(const std::string& uri) const;
  // Returns what a call must do in order not to fire it, as a phrase for a refusal.
  std::string demand() const;
  void describe(json::Object& rule) const;

 private:
  enum class Kind { equals, matches, path };
  struct Search;
  struct Patterns {
    Strings texts;
    std::vector<std::shared_ptr<const re2::RE2>> expressions;

    bool match_path(const std::string& path, const Strings& workspace_aliases) const;
  };

  void select(json::View value, const Strings& path, size_t depth, bool exact,
              Search& search) const;
  bool meets(json::View value, const PathContext& context) const;
  bool path_meets(const std::string& path, const PathContext& context) const;

  std::string key_;
  Kind kind_ = Kind::equals;
  bool negated_ = false;
  Strings arguments_;
  std::vector<Strings> paths_;
  Patterns values_;                 // `equals` has no expressions.
  mutable Patterns folded_values_;  // These are made when a path's case is first ignored.
};

}  // namespace box::policy
