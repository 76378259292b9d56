#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/json/object.hpp"
#include "base/text/yaml.hpp"

namespace re2 {
class RE2;
}

namespace box::policy {

// How a path in a call is to be understood.
struct Places {
  // Absolute, with no "file://", "..", "//" or "~", and with the workspace as /workspace.
  std::string normalise(std::string_view path) const;

  Strings workspace_aliases;
  std::string home = "/home/mcp-box";
};

// The part of a rule that looks at a call's arguments.
class ArgumentTest {
 public:
  static const Strings& keys();
  // From a rule that has one of keys(). Throws a UsageError.
  explicit ArgumentTest(const yaml::Node& rule);

  bool fires(json::View arguments, const Places& places) const;
  // Returns true if one of the arguments that it tests is there.
  bool finds_argument(json::View arguments) const;
  // Returns the arguments as which it sees a read of this resource: the URI under `uri` or, if it
  // tests paths and the URI is a file's, under the name of its own argument.
  std::string arguments_of_read(const std::string& uri) const;
  // What a call must do not to fire it.
  std::string demand() const;
  void describe(json::Object& rule) const;

 private:
  enum class Kind { equals, matches, path };
  struct Search;

  void select(json::View value, const Strings& path, size_t depth, bool exact,
              Search& search) const;
  bool meets(json::View value, const Places& places) const;
  bool path_meets(const std::string& path, const Places& places) const;

  std::string key_;
  Kind kind_ = Kind::equals;
  bool negated_ = false;
  Strings arguments_;
  std::vector<Strings> paths_;
  Strings values_;
  std::vector<std::shared_ptr<const re2::RE2>> expressions_;
};

}  // namespace box::policy
