#include "base/text/masker.hpp"

#include <random>

#include "base/json/scanner.hpp"
#include "tests/proxy/scene.hpp"

namespace box {
namespace {

Masker masker_of(const Strings& values) {
  Masker masker;
  for (const std::string& value : values) masker.add("K", value);
  return masker;
}

TEST_CASE("a secret is masked in each usual spelling") {
  const Masker masker = masker_of({"a\"é\n/<z\n"});
  for (const char* text : {"a\"é\n/<z", R"(a\"é\n/<z)", R"(a\"\u00e9\n\/<z)", R"(a\"é\n/\u003cz)",
                           R"(a\\\"é\\n/<z)"}) {
    CHECK(masker.in_text(std::string(">") + text + "<") == ">[secret:K]<");
  }
}

TEST_CASE("overlapping secrets leave no part showing") {
  CHECK(masker_of({"abcd", "cdefgh", "abcdefghij"}).in_text("abcdefghij abcdefgh") ==
        "[secret:K] [secret:K]");
}

TEST_CASE("in JSON only what holds a secret changes, and it stays JSON") {
  const Masker masker = masker_of({"nope", "12345"});
  CHECK(!masker.in_json(R"({"a":"\nope","n":1.0})"));
  CHECK(masker.in_json(R"({"a":"\u006Eop\u0065!", "b":"\u0062","nope":[12345,1e999]})") ==
        R"({"a":"[secret:K]!", "b":"\u0062","[secret:K]":["[secret:K]",1e999]})");
}

TEST_CASE("a stream is masked however it is cut") {
  const Masker masker = masker_of({"abab", "bb\nba", "ababc"});
  std::mt19937 random(4);
  for (int round = 0; round < 500; ++round) {
    std::string text(40, ' ');
    for (char& c : text) c = "aabbc\n"[random() % 6];
    Masker::Stream stream(masker);
    std::string out;
    for (size_t at = 0, size = 0; at < text.size(); at += size) {
      size = 1 + random() % 5;
      out += stream.pass(text.substr(at, size));
    }
    out += stream.pass({});
    CAPTURE(text);
    CHECK(masker.in_text(out) == out);
    CHECK((out == text) == (masker.in_text(text) == text));
  }
}

TEST_CASE("only a secret that can't turn up by chance is distinctive") {
  for (const char* value : {"postgres", "SHOP", "1234", "12345678", "admin123", "Password1",
                            "my_password", "us-east-1", "x7#Qa"})
    CHECK_FALSE(Masker::is_distinctive(value));
  for (const char* value : {"x7Qa9Lm2", "Passw0rd!", "3f9a1c77", "hunter2-value",
                            "abcdefghijklmnop", "1234567890123456"})
    CHECK(Masker::is_distinctive(value));
}

TEST_CASE("a conversation masks replies and records, but not ids, definitions or what is sent") {
  proxy::Scene scene;
  const std::string pin = "1234567890123456";
  scene.masker.add("K", pin);
  const std::string asked = proxy::call(pin, "t", R"({"pin":")" + pin + "\"}");
  scene.client(asked);
  CHECK(scene.to_server == Strings{asked});
  CHECK(scene.last_record()["arguments"].raw() == R"({"pin":"[secret:K]"})");
  scene.server(proxy::reply(pin, R"({"prompts":[")" + pin + "\"]}"));
  CHECK(scene.to_client == Strings{proxy::reply(pin, R"({"prompts":["[secret:K]"]})")});
  scene.to_client.clear();
  scene.client(R"({"jsonrpc":"2.0","method":"tools/list","id":)" + pin + "}");
  const std::string kept = R"({"name":")" + pin + "\"}";
  scene.server(
      proxy::reply(pin, R"({"tools":[{"name":"danger"},)" + kept + R"(],"pin":")" + pin + "\"}"));
  CHECK(scene.to_client ==
        Strings{proxy::reply(pin, R"({"tools":[)" + kept + R"(],"pin":"[secret:K]"})")});
}

TEST_CASE("a mask is found however it is escaped, and only if it is one of ours") {
  const Masker masker = masker_of({"abcd"});
  CHECK(masker.mask_in(R"({"a":["x \u005bsecret:K] y"]})") == "[secret:K]");
  CHECK(masker.mask_in(R"({"a":"[secret:OTHER]"})").empty());
}

}  // namespace
}  // namespace box
