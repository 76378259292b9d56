#include <random>

#include "proxy/gate/keys/key_swap.hpp"
#include "proxy/gate/keys/placeholder.hpp"
#include "tests/support.hpp"

namespace box::proxy {
namespace {

TEST_CASE("a placeholder keeps a key's prefix, length, alphabet and punctuation") {
  struct Shape {
    std::string key;
    std::string prefix;
    std::string alphabet;
  };
  const std::string small = "abcdefghijklmnopqrstuvwxyz0123456789";
  const std::string mixed = small + "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  for (const Shape& shape : std::vector<Shape>{
           {"ghp_MadeUp0123456789MadeUp0123456789Made", "ghp_", mixed},
           {"sk-ant-api03-MadeUp0123456789-MadeUp_0123456789xy", "sk-ant-api03-", mixed},
           {"ATATTMadeUp0123456789MadeUp=0A1B2C3D", "ATATT", mixed},
           {"abcdefab-0123-4567-89ab-0123456789ab", "", "0123456789abcdef"},
           {"fc-0123456789abcdef0123456789abcdef", "fc-", "0123456789abcdef"},
           {"madeup0123456789/madeup+0123", "", small}}) {
    const std::string placeholder = make_placeholder("KEY", shape.key);
    CAPTURE(placeholder);
    REQUIRE(placeholder.size() == shape.key.size());
    CHECK(placeholder.starts_with(shape.prefix));
    CHECK(placeholder.substr(shape.prefix.size(), 8) != shape.key.substr(shape.prefix.size(), 8));
    CHECK(placeholder != make_placeholder("KEY", shape.key));
    for (size_t at = shape.prefix.size(); at < placeholder.size(); ++at) {
      CHECK((is_made_of(shape.key.substr(at, 1), "")
                 ? contains(shape.alphabet, placeholder.substr(at, 1))
                 : placeholder[at] == shape.key[at]));
    }
  }
  CHECK_CONTAINS(usage_error([] { make_placeholder("KEY", "abc-123"); }), "KEY is too short");
  CHECK_CONTAINS(usage_error([] { make_placeholder("KEY", "0123456789\nabcdef"); }), "control");
}

TEST_CASE("a keyring gives out placeholders for bound secrets only") {
  const std::string key = "tok_MadeUp0123456789";
  Keyring keyring(
      {policy::KeyBinding::parse("A=a.test", ""), policy::KeyBinding::parse("B=b.test", "")});
  CHECK(keyring.admit("OTHER", key) == key);
  const std::string placeholder = keyring.admit("A", key);
  CHECK(placeholder != key);
  CHECK(keyring.admit("B", "Bearer " + key) == "Bearer " + placeholder);
  CHECK(KeySwap(keyring, "a.test", 443).fill_header("x " + placeholder) == "x " + key);
  CHECK(KeySwap(keyring, "a.test", 8443).fill_header(placeholder) == placeholder);
  CHECK(KeySwap(keyring, "c.test", 443).fill_header(placeholder) == placeholder);
  CHECK_CONTAINS(usage_error([&] { keyring.refuse_key_in("k=" + key, "X"); }), "still hold A");
}

TEST_CASE("a key is turned back in each form in which it can be sent") {
  const std::string key = "tok_Made/Up+01234 56789=";
  Keyring keyring({{.name = "A", .host = {"a.test"}, .in_body = true}});
  const std::string placeholder = keyring.admit("A", key);
  KeySwap swap(keyring, "a.test", 443);
  using Spelling = std::vector<std::pair<std::string, std::string>>;
  for (const Spelling& spelling :
       {Spelling{}, Spelling{{"/", "\\/"}}, Spelling{{"=", "\\u003d"}},
        Spelling{{"/", "%2F"}, {"+", "%2B"}, {"=", "%3D"}, {" ", "%20"}},
        Spelling{{"/", "%2f"}, {"+", "%2b"}, {"=", "%3d"}, {" ", "%20"}},
        Spelling{{"/", "%2F"}, {"+", "%2B"}, {"=", "%3D"}, {" ", "+"}}}) {
    const auto spelled = [&](std::string text) {
      for (const auto& [from, to] : spelling) text = replace_all(text, from, to);
      return "<" + text + ">";
    };
    CHECK(swap.for_body().replaced(spelled(placeholder)) == spelled(key));
    CHECK(swap.for_responses().replaced(spelled(key)) == spelled(placeholder));
  }
  for (const std::string user : {"a:", "ab:", "abc:"}) {
    const std::string sent = "Basic " + base64(user + placeholder);
    const std::string real = swap.fill_header(sent);
    CHECK(real == "Basic " + base64(user + key));
    CHECK(swap.for_responses().replaced(real) == sent);
    const std::string elsewhere = KeySwap(keyring, "a.test", 443).for_responses().replaced(real);
    CHECK_CONTAINS(from_base64(elsewhere.substr(6)), placeholder.substr(1, key.size() - 2));
  }
}

TEST_CASE("a key's long runs are turned back whatever stands between them") {
  Keyring keyring({policy::KeyBinding::parse("A=a.test", "")});
  const std::string placeholder = keyring.admit("A", "MadeUp0123456789=9876543210MadeUp");
  KeySwap swap(keyring, "a.test", 443);
  CHECK(swap.for_responses().replaced("MadeUp0123456789&#61;9876543210MadeUp") ==
        replace_all(placeholder, "=", "&#61;"));
  // No response could be searched for an escaped key in base64.
  const std::string escaped = "Basic " + base64("me:" + replace_all(placeholder, "=", "%3D"));
  CHECK(swap.fill_header(escaped) == escaped);
}

TEST_CASE("a key that is for one field goes into no other") {
  const std::string key = "tok_MadeUp0123456789";
  Keyring keyring({{.name = "A",
                    .host = {"a.test"},
                    .in_query = true,
                    .in_body = true,
                    .query_field = "k",
                    .body_field = "k"}});
  const std::string placeholder = keyring.admit("A", key);
  const KeySwap swap(keyring, "a.test", 443);
  const auto with = [&](std::string_view text, const std::string& wanted) {
    return replace_all(replace_all(text, "$P", placeholder), "$W", wanted);
  };
  const std::string query = "k=$W&url=https://b.test/?k=$P&ok=$P&k=$W";
  CHECK(swap.fill_query(with(query, placeholder)) == with(query, key));
  const std::string body = R"({"k": "$W","url":"https://b.test/?\"k\":\"$P","ok":"$P","k":"$W"})";
  CHECK(swap.for_body().replaced(with(body, placeholder)) == with(body, key));
}

TEST_CASE("replacing in pieces gives what replacing the whole gives") {
  Replacer replacer;
  replacer.add("abab", "baab");
  replacer.add("bababb", "XYZXYZ");
  replacer.add("a-b", "b-a");
  std::mt19937 random(18);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    while (random() % 40 != 0) text += "aaabbb- "[random() % 8];
    Replacer::Stream stream(replacer);
    std::string pieces;
    for (size_t at = 0, size = 0; at < text.size(); at += size)
      pieces += stream.pass(text.substr(at, size = random() % 5), false);
    CAPTURE(text);
    REQUIRE(pieces + stream.pass("", true) == replacer.replaced(text));
  }
  CHECK(replacer.replaced("ababab bababb") == "baabab XYZXYZ");
}

TEST_CASE("what is held back says nothing of the key, and never includes a line's end") {
  Replacer replacer;
  replacer.add("secret01", "public02");
  CHECK(Replacer::Stream(replacer).pass("a: secr", false) == "a: ");
  CHECK(Replacer::Stream(replacer).pass("a: wxyz", false) == "a: ");
  CHECK(Replacer::Stream(replacer).pass("data: secr\n\n", false) == "data: secr\n\n");
}

}  // namespace
}  // namespace box::proxy
