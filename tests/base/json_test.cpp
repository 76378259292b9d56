#include <nlohmann/json.hpp>
#include <random>

#include "base/json/object.hpp"
#include "base/json/scanner.hpp"
#include "base/json/string.hpp"
#include "base/json/tree.hpp"
#include "tests/support.hpp"

namespace box::json {
namespace {

ScanResult scan(std::string_view text) {
  return Scanner(kMaxDepth).scan(PaddedString(text).view());
}

nlohmann::json tree_of(View value) {
  if (value.is_string()) return value.text();
  if (!value.is_object() && !value.is_array()) return nlohmann::json::parse(value.raw());
  nlohmann::json tree = value.is_object() ? nlohmann::json::object() : nlohmann::json::array();
  for (const Item& item : value.items()) {
    if (item.key) {
      tree[item.key.text()] = tree_of(item.value);
    } else {
      tree.push_back(tree_of(item.value));
    }
  }
  return tree;
}

TEST_CASE("the scanner takes what real peers send") {
  for (const char* text : {R"({"a":"\ud83d"})", R"({"a":123456789012345678901234567890})",
                           R"([1e999,-0,0.5E+3])", " {\r\t} ", R"({"":[[],{}],"\\":"\\"})"}) {
    CAPTURE(text);
    CHECK(scan(text) == ScanResult::valid);
  }
}

TEST_CASE("the scanner refuses all that is not one document") {
  for (const char* text : {"",
                           "42",
                           "{}{}",
                           "{} x",
                           "[1]]",
                           R"({"a":{})",
                           R"({"a":"b":1},"c":2})",
                           R"({"a":01})",
                           R"({"a":1.})",
                           R"({"a":tru})",
                           R"({"a":NaN})",
                           R"({"a":"\x"})",
                           R"({"\u12":1})",
                           "[1,]",
                           R"({"a":1,})",
                           "[\"\xff\"]",
                           "[\"a\rb\"]",
                           R"({"a":})",
                           "[[]",
                           "{\"a\":1}\r{\"b\":2}"}) {
    CAPTURE(text);
    CHECK(scan(text) == ScanResult::malformed);
  }
}

TEST_CASE("repeated keys are found at any depth and in any spelling") {
  CHECK(scan(R"({"a":1,"b":2,"a":3})") == ScanResult::repeated_key);
  CHECK(scan(R"({"x":[{"a":1,"\u0061":2}]})") == ScanResult::repeated_key);
  CHECK(scan(R"({"\ud83d":1,"\ud83e":2})") == ScanResult::repeated_key);
  CHECK(scan(R"({"a":{"a":1},"b":{"a":1}})") == ScanResult::valid);
}

TEST_CASE("nesting is allowed up to the limit") {
  const auto nested = [](size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  CHECK(scan(nested(512)) == ScanResult::valid);
  CHECK(scan(nested(513)) == ScanResult::too_deep);
  CHECK(scan(nested(1'000'000)) == ScanResult::too_deep);
}

TEST_CASE("scanner and view agree with a second parser on mutated documents") {
  const std::string seed =
      R"({"a":[1,-2.5,true,null,{"b":"c\n\u00e9\"\\"}],"d":{"e":{},"f":[]},"g":"é"})";
  const std::string_view alphabet = "{}[]\",:\\ \t\r019-.atnu\x01\x0c\xc3";
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string text = seed;
    for (size_t edits = 1 + random() % 3; edits > 0; --edits) {
      text.replace(random() % text.size(), random() % 3, random() % 2,
                   alphabet[random() % alphabet.size()]);
    }
    const auto theirs = nlohmann::json::parse(text, nullptr, false);
    const bool valid = scan(text) != ScanResult::malformed;
    if (valid != theirs.is_structured() || (valid && tree_of(View(trim(text))) != theirs))
      FAIL(text);
    accepted += valid ? 1 : 0;
  }
  CHECK(accepted > 1000);
}

TEST_CASE("an escape is judged alike wherever it stands in a long text") {
  for (size_t before = 0; before < 600; ++before) {
    const auto around = [&](const char* middle) {
      return std::string(before, 'n') + middle + std::string(600, 'n');
    };
    if (!has_valid_escapes(around(R"(\\x\n\u00e9)")) || has_valid_escapes(around(R"(\\\x)")))
      FAIL(before);
  }
}

TEST_CASE("any bytes are quoted as valid JSON") {
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    std::string bytes(random() % 12, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    const std::string read = nlohmann::json::parse(quote(bytes));
    if (is_valid_utf8(bytes)) CHECK(read == bytes);
  }
  CHECK(quote("\x1b\x7f\xc2\x9b\xe2\x80\xa8ß") == R"("\u001b\u007f\u009b\u2028ß")");
}

TEST_CASE("a sanitized value keeps its numbers and loses half pairs") {
  const View value("{\"a\":\r[1e999,\"\\ud83d \\ud83d\\ude80 \\\\ \xe2\x80\xa8\"]}");
  CHECK(Object().sanitized("v", value).str() == R"({"v":{"a":[1e999,"� 🚀 \\ \u2028"]}})");
}

TEST_CASE("a tree is null unless its text is valid and of limited depth") {
  CHECK(parse_tree(std::string(kMaxDepth, '[') + std::string(kMaxDepth, ']')).is_array());
  CHECK(parse_tree(std::string(kMaxDepth + 1, '[') + std::string(kMaxDepth + 1, ']')).is_null());
  for (const char* text : {"", "1", "{", "{} x", "[\"\xff\"]"}) CHECK(parse_tree(text).is_null());
}

TEST_CASE("what a tree lacks, or has in another type, reads as empty") {
  const Tree tree = parse_tree(R"({"a":{"b":"\ud83d","c":["x",1]},"d":2})");
  CHECK(text_at(tree, "/a/b") == "�");
  CHECK(texts_at(tree, "/a/c") == Strings{"x", ""});
  CHECK(text_at(tree, "/d").empty());
  CHECK(texts_at(tree, "/a/b").empty());
  for (const char* pointer : {"/e", "/d/e", "/a/c/e", "/a/c/2"}) CHECK(at(tree, pointer).is_null());
}

TEST_CASE("a serialized tree keeps its order, and is only text to a terminal") {
  CHECK(serialize({{"b", "\x1b\xc2\x9b\xe2\x80\xaeß\xff"}, {"a", 1}}) ==
        R"({"b":"\u001b\u009b\u202eß�","a":1})");
}

}  // namespace
}  // namespace box::json
