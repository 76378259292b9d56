#include "base/os/paths.hpp"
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
