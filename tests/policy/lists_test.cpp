#include <utility>

#include "policy/stack.hpp"
#include "tests/support.hpp"

namespace box::policy {
namespace {

Policy policy_of(const std::string& text) {
  Stack stack([&](const std::string& name, const Path& /*folder*/) { return Source{name, text}; });
  stack.apply("f");
  return stack.policy();
}

std::string policy_error(const std::string& text) {
  return usage_error([&] { policy_of(text); });
}

using Slips = std::vector<std::pair<std::string, std::string>>;

TEST_CASE("a policy's tool list may lack its brackets") {
  for (const char* list : {" move_file, wipe", " move_file,wipe,", "\n  - move_file, wipe"}) {
    const std::string expected = R"(["move_file","wipe"])";
    for (const std::string key : {"allow", "deny", "ask"}) {
      CHECK_CONTAINS(policy_of("tools:\n  " + key + ":" + list).tools.describe().str(),
                     '"' + key + "\":" + expected);
    }
  }
}

TEST_CASE("a slip in a list of tools is refused, with its line") {
  for (const auto& [list, cause] : Slips{
           {"\n      -wipe", "a space after each item's '-'"},
           {"\n      - move_file\n        - wipe", "line the items up"},
           {" -wipe", "starts with '-'"},
           {" [-wipe]", "starts with '-'"},
           {" [\u201cwipe\u201d]", "a curly quote (U+201C)"},
           {" \u2018wipe\u2019", "a curly quote (U+2018)"},
           {"\n      \u2013 wipe", "a typographic dash (U+2013)"},
           {" [wi\u200bpe]", "a zero-width space"},
           {" [a\uff0cb]", "a full-width comma"},
           {" [move_file wipe]", "has a space"},
           {" move_file;wipe", "a stray ;"},
           {" ['move_file, wipe']", "has a comma"},
           {" '[wipe]'", "leave out the brackets"},
       }) {
    for (const char* start : {"tools:\n  deny:", "tools:\n  ask:", "tools:\n  allow:",
                              "rules:\n  - name: r\n    rate: 1/s\n    tool:"}) {
      INFO(start + list);
      const std::string error = policy_error(start + list);
      CHECK((error.starts_with("f:") && !error.starts_with("f:1:")));
      CHECK_CONTAINS(error, cause);
    }
  }
}

TEST_CASE("a slip in any other list of a policy is refused") {
  const std::string rule = "rules:\n- name: r\n";
  const std::string test = rule + "  argument: a\n";
  for (const auto& [text, cause] : Slips{
           {rule + "  rate: 1/s\n  tool: a, b", "has a comma"},
           {rule + "  path: x\n  argument: path, paths", "argument: [a, b]"},
           {rule + "  path: x\n  argument: 'path,paths'", "argument: [a, b]"},
           {rule + "  path: x\n  argument: [path paths]", "argument: [a, b]"},
           {test + "  path: .env, b.key", "path: [a, b]"},
           {test + "  path: '**/.env, **/*.key'", "path: [a, b]"},
           {test + "  path:\n  - .env, b.key", "path: [a, b]"},
           {test + "  path: \u201c**/.env\u201d", "a curly quote"},
           {test + "  not_equals: main,master", "not_equals: [a, b]"},
           {test + "  equals:\n    -main", "a space after each item's '-'"},
           {test + "  matches: rm -rf, git\\s+push", "matches: [a, b]"},
           {"workspace:\n  hide:\n    -.env", "a space after each item's '-'"},
           {"workspace: {protect: [\u201cMakefile\u201d]}", "a curly quote"},
           {"network:\n  allow: a.test, b.test", "has a comma"},
           {"network:\n  allow: https://a.test/, https://b.test", "several addresses"},
           {"network:\n  allow:\n    -a.test", "a space after each item's '-'"},
           {"network:\n  allow: -a.test", "a space after the '-'"},
           {"network:\n  add_host: a:192.0.2.1, b:192.0.2.2", "is not NAME:IP"},
       }) {
    INFO(text);
    CHECK_CONTAINS(policy_error(text), cause);
  }
}

TEST_CASE("patterns that would take too much memory are refused") {
  const auto list_of = [](size_t count, const std::string& pattern) {
    return "[" + join(Strings(count, pattern), ",") + "]";
  };
  const std::string rule = "rules:\n- name: r\n  argument: a\n  ";
  CHECK(policy_error(rule + "path: " + list_of(2000, "src/**/*.key")).empty());
  CHECK(policy_error("tools: {deny: " + list_of(20'000, "some_tool") + "}").empty());
  for (const std::string& text :
       {"tools: {deny: " + list_of(20'000, "a*") + "}", rule + "not_path: " + list_of(20'000, "a"),
        rule + "matches: " + list_of(200, "'.{1000}'"),
        rule + "matches: " + join(Strings(3000, "\\pL"), "")}) {
    CHECK_CONTAINS(policy_error(text), "use fewer or simpler ones");
  }
}

TEST_CASE("a value that only looks like a slip is kept") {
  const ToolAccess tools = policy_of("tools: {deny: ['my tool', '-x', 'a[,]b', '[a-c]']}").tools;
  for (const char* name : {"my tool", "-x", "a,b", "b"}) CHECK(tools.check(name).has_value());
  CHECK(!tools.check("my"));
  for (const char* test :
       {"equals: 'Hello, world'", "equals: -1", "equals:\n    --force", "equals:\n  - -f\n  - a, b",
        "equals: [\n    -f,\n    -r]", "matches: ^a{1,2}[,;] b,c$", "path: 'Smith, John/**'"}) {
    CHECK(policy_error(std::string("rules:\n- name: r\n  argument: a\n  ") + test).empty());
  }
}

}  // namespace
}  // namespace box::policy
