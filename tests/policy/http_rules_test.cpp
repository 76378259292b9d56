#include "policy/http_rules.hpp"

#include "policy/http_path.hpp"
#include "policy/stack.hpp"
#include "tests/support.hpp"

namespace box::policy {
namespace {

HttpRules rules_of(const Strings& policies) {
  Stack stack({});
  for (const std::string& rules : policies)
    stack.apply(yaml::Node::parse("network:\n  http: " + rules, "p.yaml"), "p", {});
  return stack.policy().network.http;
}

bool lets(const HttpRules& rules, std::string_view request, std::string_view host = "a.test") {
  const auto [method, path] = cut(request, ' ');
  return !rules.check(host, 443, method, normal_path(path));
}

TEST_CASE("a path has one normal form") {
  for (const auto& [typed, normal] :
       std::vector<std::pair<std::string, std::string>>{{"/", "/"},
                                                        {"/a/./b/../c", "/a/c"},
                                                        {"/a/%2e%2E/b", "/b"},
                                                        {"/../..", "/"},
                                                        {"/a/b/..", "/a/"},
                                                        {"/%61%7e%2f%3a", "/a~%2F%3A"},
                                                        {"/a//b/", "/a//b/"},
                                                        {"/caf\xC3\xA9 x", "/caf%C3%A9%20x"},
                                                        {"/100%/%zz%", "/100%25/%25zz%25"},
                                                        {"/%%32%65", "/%252e"}}) {
    CHECK(normal_path(typed) == normal);
    CHECK(normal_path(normal) == normal);
  }
}

TEST_CASE("a request needs a rule for its method and its path") {
  const auto rules = rules_of({R"([{host: a.test, methods: [get, HEAD], paths: ["/repos/me/**"]},
      {host: a.test, methods: POST, paths: ["/repos/*/issues", "/files/a b%2fc"]}])"});
  for (const char* request :
       {"GET /repos/me", "HEAD /repos/me/x/y", "GET /x/../repos/%6De/z", "GET /repos/me/a%2Fb",
        "POST /repos/you/issues", "POST /files/a%20b%2Fc"}) {
    CAPTURE(request);
    CHECK(lets(rules, request));
  }
  for (const char* request :
       {"POST /repos/me/x", "DELETE /repos/you/issues", "GET /repos/mean", "GET /repos/me/../you",
        "GET /repos/me/%2e%2e/you", "GET /repos/me/..%2Fyou", "GET /repos/me/..;/you",
        "GET /repos/me/%252e%252e/you", "GET /repos/me/..\\you", "GET /repos/me/a%00",
        "POST /repos//issues", "POST /repos/a%2Fb/issues", "POST /repos/;x/issues",
        "WEBSOCKET /repos/me"}) {
    CAPTURE(request);
    CHECK(!lets(rules, request));
  }
  CHECK(lets(rules, "DELETE /x", "b.test"));
  CHECK(rules.has_rules_for("a.test", 8443));
  CHECK(!rules.has_rules_for("b.test", 443));
}

TEST_CASE("a later policy can only narrow a host's requests") {
  const auto rules =
      rules_of({"[{host: '*.test', methods: [GET]}]", "[{host: a.test, paths: /open}]"});
  CHECK(lets(rules, "GET /open"));
  CHECK(!lets(rules, "POST /open"));
  CHECK(!lets(rules, "GET /closed"));
  CHECK(lets(rules, "GET /closed", "b.test"));
}

TEST_CASE("a slip in a request rule is refused with its place") {
  for (const auto& [rules, problem] : std::vector<std::pair<std::string, std::string>>{
           {"[{methods: [GET]}]", "needs a host"},
           {"[{host: '*'}]", "every host"},
           {"[{host: a.test/repos}]", "under 'paths'"},
           {"[{host: a.test, method: [GET]}]", "did you mean 'methods'"},
           {"[{host: a.test, methods: []}]", "is empty"},
           {"[{host: a.test, methods: [GET HEAD]}]", "not a method"},
           {"[{host: a.test, paths: [repos]}]", "begin with a slash"},
           {"[{host: a.test, paths: ['/a?b=c']}]", "don't see a query"},
           {"[{host: a.test, paths: ['/a, /b']}]", "several paths"},
           {"[{host: a.test, paths: ['/repos/{owner}']}]", "stray {"},
           {"", "is empty"}}) {
    const std::string error = usage_error([&, text = rules] { rules_of({text}); });
    CHECK_CONTAINS(error, "p.yaml:2");
    CHECK_CONTAINS(error, problem);
  }
}

}  // namespace
}  // namespace box::policy
