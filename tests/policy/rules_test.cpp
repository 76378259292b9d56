#include <map>

#include "policy/judge.hpp"
#include "policy/stack.hpp"
#include "tests/support.hpp"

namespace box::policy {
namespace {

using Verdict = Decision::Verdict;

// Applies "a", which may extend the others.
Stack stack_of(const std::map<std::string, std::string>& files, const Strings& more = {}) {
  Stack stack([files](const std::string& name, const Path& /*folder*/) {
    return Source{name, files.at(name)};
  });
  stack.apply("a");
  for (const std::string& name : more) stack.apply(name);
  return stack;
}

bool fires(const std::string& test, std::string_view arguments) {
  Policy policy = stack_of({{"a", "rules: [{name: r, " + test + "}]"}}).policy();
  policy.paths.workspace_aliases = {"/home/me/src/app"};
  return Judge(policy).decide(kCallTool, "t", json::View(arguments), {}).verdict == Verdict::deny;
}

TEST_CASE("a rule covers reads and prompts where it has something to test, or names them") {
  const auto denies = [](const std::string& rule, const std::string& uri, const char* arguments) {
    const Policy policy = stack_of({{"a", "rules: [{name: r, " + rule + "}]"}}).policy();
    Judge judge(policy);
    std::string denied;
    if (judge.decide(kCallTool, "t", json::View(arguments), {}).verdict == Verdict::deny)
      denied += "tool ";
    if (judge.decide(kReadResource, uri, {}, {}).verdict == Verdict::deny) denied += "read ";
    if (judge.decide(kGetPrompt, "p", json::View(arguments), {}).verdict == Verdict::deny)
      denied += "prompt ";
    return denied;
  };
  const std::string dotenv = "argument: edits.*.path, path: '**/.env'";
  const char* edit = R"({"edits":[{"path":".env"}]})";
  CHECK(denies(dotenv, "FILE:///workspace/%2Eenv", edit) == "tool read prompt ");
  CHECK(denies(dotenv, "file:///workspace/env", "{}").empty());
  for (const char* uri : {"file:///workspace\\.env", "file:///workspace/.e\tnv",
                          "fi\nle:///workspace/%2Eenv", "\x01 file:///.env\x01", "file://.env"}) {
    CAPTURE(uri);
    CHECK(denies(dotenv, uri, "{}") == "read ");
  }
  for (const char* uri : {"file:///workspace/src/a", "file://localhost/workspace/src/a"})
    CHECK(denies("argument: path, not_path: 'src/**'", uri, "{}") == "tool ");
  CHECK(denies(dotenv + ", tool: t", "file:///.env", edit) == "tool ");
  CHECK(denies(dotenv + ", method: resources/read", "file:///.env", edit) == "read ");
  CHECK(denies("argument: path, not_path: 'src/**'", "note://1", "{}") == "tool ");
  CHECK(denies("argument: path, not_path: 'src/**'", "file:///etc/passwd", "{}") == "tool read ");
  CHECK(denies("argument: uri, matches: '^db:'", "db://users", "{}") == "read ");
  CHECK_CONTAINS(usage_error([&] { denies(dotenv + ", method: resource/read", "", ""); }),
                 "did you mean 'resources/read'");
}

TEST_CASE("where a mount ignores case, a path is forbidden in every spelling, and allowed in one") {
  const auto denies = [](const std::string& test, const std::string& path, bool ignores_case) {
    Policy policy = stack_of({{"a", "rules: [{name: r, argument: p, " + test + "}]"}}).policy();
    policy.paths.workspace_aliases = {"/Users/Ada/App"};
    policy.paths.ignores_case = ignores_case;
    const std::string arguments = json::Object().text("p", path).str();
    return Judge(policy).decide(kCallTool, "t", json::View(arguments), {}).verdict == Verdict::deny;
  };
  for (const auto& [pattern, path] : {std::pair{"**/.env", "a/.ENV"},
                                      {"Keys/**", "/Users/Ada/App/kEYS/a"},
                                      {"/Users/Ada/App/*.PEM", "a.pem"},
                                      {"keys/**", "\u212Aey\u017F/a"},
                                      {"caf\u00E9/*", "CAFE\u0301/a"}}) {
    CAPTURE(pattern, path);
    const std::string test = std::string("path: '") + pattern + "'";
    CHECK(denies(test, path, true));
    CHECK(!denies(test, path, false));
    CHECK(!denies(test, "other", true));
  }
  CHECK(denies("not_path: 'src/**'", "SRC/a", true));
  CHECK(!denies("not_path: 'src/**'", "src/a", true));
}

TEST_CASE("a path is judged however it is spelled") {
  for (const std::string path :
       {"keys/a", "./keys//a/", "/workspace/x/../keys/a", "/../workspace/keys",
        "/home/me/src/app/keys/a", "file:///workspace/k%65ys/a",
        "FILE://localhost/workspace/keys/.a", R"(k\u0065ys\/a)", "~/../../workspace/keys/a"}) {
    CAPTURE(path);
    CHECK(fires("argument: p, path: 'keys/**'", R"({"p":")" + path + "\"}"));
    CHECK(fires("argument: p, path: '/home/me/src/app/keys/**'", R"({"p":")" + path + "\"}"));
  }
  CHECK(fires("argument: p, path: '**/.env'", R"({"p":"file:x?/../.env"})"));
  CHECK(fires("argument: p, not_path: 'src/**'", R"({"p":"file:src/a#/../../Makefile"})"));
  CHECK(!fires("argument: p, path: 'keys/**'", R"({"p":"keys2/a"})"));
  CHECK(!fires("argument: p, path: ['/workspace/keys/**', '**/.env']", R"({"p":"keys2/a.env"})"));
  CHECK(fires("argument: p, path: ['**/.env', '/workspace/keys/**']", R"({"p":"keys"})"));
  CHECK(fires("argument: p, path: '*'", R"({"p":".env"})"));
  CHECK(!fires("argument: p, path: '*'", R"({"p":"a/b"})"));
  CHECK(fires("argument: p, not_path: '**/src/**'", R"({"p":"/home/me/src/app/Makefile"})"));
}

TEST_CASE("no shape of the arguments slips by a rule") {
  for (const char* arguments :
       {R"({"e":[{"p":"ok"},{"p":"bad"}]})", R"({"e":{"k":{"p":["ok",["bad"]]}}})",
        R"({"e":[{"p":"ok","P":"bad"}]})", R"({"E":[{"p":"bad"}]})",
        R"({"e":"[{\"p\":\"bad\"}]"})"}) {
    CAPTURE(arguments);
    CHECK(fires("argument: e.*.p, equals: bad", arguments));
    CHECK(fires("argument: e.*.p, not_equals: ok", arguments));
  }
  CHECK(!fires("argument: e.1, equals: bad", R"({"e":["bad","ok"]})"));
  CHECK(fires("argument: n, equals: 10", R"({"n":1e1})"));
  CHECK(fires(R"(argument: c, matches: 'git\s+push')", R"({"c":"ls;\ngit\tpush"})"));
}

TEST_CASE("a not_ rule fires on what is missing or of the wrong type") {
  for (const char* arguments : {"", "{}", R"({"P":"src/a"})", R"({"p":7})", R"({"p":null})",
                                R"({"p":{}})", R"({"p":[]})"}) {
    CAPTURE(arguments);
    CHECK(fires("argument: p, not_path: '**'", arguments));
  }
  CHECK(!fires("argument: [p, q], not_path: 'src/**'", R"({"q":["src/a","src/b"]})"));
}

TEST_CASE("deny beats ask, and a rate counts only the calls that are made") {
  const Policy policy = stack_of({{"a",
                                   "rules: [{name: ask, argument: a, equals: 1, action: ask}, "
                                   "{name: slow, tool: t, rate: 2/min}]"}})
                            .policy();
  Judge judge(policy);
  const json::View asking(R"({"a":1})");
  const Instant start;
  CHECK(judge.decide(kCallTool, "t", asking, start).verdict == Verdict::ask);
  for (int n = 0; n < 2; ++n) judge.count(judge.decide(kCallTool, "t", {}, start), start);
  CHECK(judge.decide(kCallTool, "t", asking, start + Milliseconds(20'000)).why.reason ==
        "the rule 'slow' refused this call to 't': it allows 2/min calls, so try again in 40 s");
  CHECK(judge.decide(kCallTool, "other", {}, start).verdict == Verdict::allow);
  CHECK(judge.decide(kCallTool, "t", {}, start + Milliseconds(60'000)).verdict == Verdict::allow);
}

TEST_CASE("policies stack") {
  const Stack stack = stack_of({{"b",
                                 "extends: a\ntools: {allow: [x, y], deny: z}\nlimits: {memory: "
                                 "1g, pids: 9}\nworkspace: {hide: [h], protect: [p]}"},
                                {"a",
                                 "extends: b\ntools: {allow: ['[yzw]']}\nlimits: {memory: null, "
                                 "pids: 8}\nworkspace: {hide: [i], protect: null}"}},
                               {"b"});
  const Policy& policy = stack.policy();
  CHECK(stack.names() == Strings{"b", "a"});
  CHECK(!policy.tools.check("y"));
  for (const char* tool : {"x", "z", "w"}) CHECK(policy.tools.check(tool));
  CHECK((!policy.limits.memory && policy.limits.pids == 8U));
  CHECK(policy.workspace.hide == Strings{"h", "i"});
  CHECK(policy.workspace.protect.empty());
}

TEST_CASE("a mistake in a policy names its line") {
  CHECK_CONTAINS(usage_error([] { stack_of({{"a", "# nothing\n"}}); }), "empty");
  for (const auto& example : std::map<std::string, std::string>{
           {"tools: {alow: [a]}", "did you mean 'allow'"},
           {"tools: {allow: }", "[]"},
           {"tools: {deny: ['[']}", "pattern"},
           {"tools: [a]", "key: value"},
           {"rules: {name: r}", "list"},
           {"rules: [{name: r}]", "needs a test"},
           {"rules: [{name: r, equals: 1}]", "'argument'"},
           {"rules: [{name: r, argument: a, matches: '('}]", "RE2"},
           {"rules: [{name: r, argument: a, equals: 1, path: b}]", "one test"},
           {"rules: [{name: r, rate: fast}]", "30/min"},
           {"rules: [{name: r, rate: 1/s, action: allow}]", "deny"},
           {"limits: {call_timeout: 10}", "30s"},
           {"pin: blok", "'block'"}}) {
    const std::string error = usage_error([&] { stack_of({{"a", "\n" + example.first}}); });
    CHECK_CONTAINS(error, example.second);
    CHECK(error.starts_with("a:2: "));
  }
}

}  // namespace
}  // namespace box::policy
