#include <algorithm>

#include "base/json/string.hpp"
#include "base/os/paths.hpp"
#include "base/text/diff.hpp"
#include "base/text/terminal.hpp"
#include "base/text/time.hpp"
#include "base/text/units.hpp"
#include "base/text/yaml.hpp"
#include "tests/support.hpp"

namespace box {
namespace {

TEST_CASE("printable text holds nothing that a terminal acts on") {
  CHECK(printable("a\x1b[2J\n\xc2\x9b\xe2\x80\xae\xff語") == R"(a\u001b[2J\n\u009b\u202e�語)");
  CHECK(printable_lines("\x1b[31mred\x1b[0m\r\n\x1b]0;x\a\r") == "red\n\\u001b]0;x\\u0007\\r");
}

TEST_CASE("invisible characters are shown as escapes, but stored JSON keeps its bytes") {
  const std::string text = "a\uFE00b\uFE0F\u3164\u180E\u034F";
  CHECK(printable(text) == R"(a\ufe00b\ufe0f\u3164\u180e\u034f)");
  CHECK(json::quote(text) == '"' + text + '"');
  // An emoji may have one selector.
  CHECK(printable_lines("\u26A0\uFE0F\uFE0F") == "\u26A0\uFE0F\\ufe0f");
}

TEST_CASE("malformed UTF-8 is told from text, and case folds into ASCII") {
  CHECK(is_valid_utf8("é語\U0010FFFF\uFFFD"));
  for (const char* wrong : {"\x80", "\xC0\xAF", "\xE8\xAA", "\xED\xA0\x80", "\xF4\x90\x80\x80"})
    CHECK(!is_valid_utf8(wrong));
  CHECK(folds_to("\u0130\u0131\u017F\u212AA", "iiska"));
  CHECK(!folds_to("É", "e"));
}

TEST_CASE("a diff puts removals first, and gives up on texts with too many edits") {
  CHECK(line_diff("a\r\nb\r\n", "a\nc\nd\n") == "@@ -1,2 +1,3 @@\n a\n-b\n+c\n+d\n");
  CHECK(changed_lines("a\nb\nc", "a\r\nb\n\tc") == "- a\n+ a\\r\n- c\n+ \\tc\n");
  const Strings lines = split(changed_lines(replace_all(std::string(4000, 'a'), "a", "a\n"),
                                            replace_all(std::string(5000, 'b'), "b", "b\n")),
                              '\n');
  CHECK(std::count(lines.begin(), lines.end(), "- a") == 4000);
  CHECK(std::count(lines.begin(), lines.end(), "+ b") == 5000);
}

TEST_CASE("columns are counted as a terminal does") {
  CHECK(pad("語a", 5) == "語a  ");
  CHECK(shorten("語語語語", 6) == "語語…");
  CHECK(head("a語", 3) == "a");
}

TEST_CASE("sizes are read as people write them") {
  CHECK(parse_size("512m") == uint64_t{512} << 20);
  CHECK(parse_size("1.5 GiB") == uint64_t{3} << 29);
  CHECK(parse_size("2GB") == uint64_t{2} << 30);
  for (const char* wrong : {"", "-1", "1x", "1gg", "1,5g", "9999999999t", "g"})
    CHECK(!parse_size(wrong));
  CHECK(format_size(uint64_t{3} << 29) == "1.5 GiB");
}

TEST_CASE("timestamps are RFC 3339 with microseconds") {
  const Timestamp time{std::chrono::microseconds(1'709'164'800'000'042)};
  CHECK(format_timestamp(time) == "2024-02-29T00:00:00.000042Z");
  CHECK(parse_timestamp("2024-02-29T00:00:00.000042Z") == time);
  CHECK(!parse_timestamp("2023-02-29T00:00:00.000042Z"));
  CHECK(!parse_timestamp("2024-2-29T00:00:00.000042Z"));
  CHECK(parse_moment("2016-12-31T23:59:60Z", false) == parse_moment("2017-01-01T00:00Z", false));
}

TEST_CASE("a typed path is expanded or refused") {
  CHECK(user_path("~/data", "-w") == home_folder() / "data");
  CHECK(user_path("~//data", "-w") == home_folder() / "data");
  CHECK_CONTAINS(usage_error([] { user_path("", "-w"); }), "empty");
  CHECK_CONTAINS(usage_error([] { user_path("${workspaceFolder}/a", "-w"); }), "variable");
}

TEST_CASE("YAML reads the same however it was saved") {
  for (const char* text : {"a:\n  b: [x, y]\n", "\xEF\xBB\xBF# note\r\na:\r\n  b: [x, y] # why\r\n",
                           "---\na:\n  b:\n    - x\n    - 'y'\n---\n", "a:\r  b: [x, y]\r"}) {
    CHECK(yaml::Node::parse(text, "f")["a"]["b"].texts() == Strings{"x", "y"});
  }
}

TEST_CASE("YAML mistakes name the file and line") {
  const auto error = [](const char* text) {
    return usage_error([&] { yaml::Node::parse(text, "f").allow_only({"build"}); });
  };
  CHECK(error("\nbiuld: 1") == "f:2: unknown key 'biuld'; did you mean 'build'?");
  CHECK(error("build: 1\nbuild: 2") == "f:2: 'build' is given twice; keep one");
  CHECK_CONTAINS(error("build: [1"), "not valid YAML");
  CHECK_CONTAINS(error("build: &a [*a]"), "too deep");
}

}  // namespace
}  // namespace box
