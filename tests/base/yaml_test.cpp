#include "base/text/yaml.hpp"

#include <random>
#include <utility>

#include "tests/support.hpp"

namespace box::yaml {
namespace {

// Spells a tree in one line, with each text between < and >.
std::string outline(const Node& node) {
  if (node.is_null()) return "~";
  if (!node.is_list() && !node.is_map()) return "<" + node.text() + ">";
  Strings parts;
  for (const Node& child : node.is_map() ? node.members() : node.items())
    parts.push_back((node.is_map() ? child.key() + ":" : "") + outline(child));
  return (node.is_map() ? "{" : "[") + join(parts, " ") + (node.is_map() ? "}" : "]");
}

std::string outline_of(std::string_view text) {
  return outline(Node::parse(text, "f"));
}

std::string parse_error(std::string_view text) {
  return usage_error([&] { Node::parse(text, "f"); });
}

std::string repeated(std::string_view part, size_t times) {
  std::string text;
  while (times-- > 0) text += part;
  return text;
}

TEST_CASE("YAML with an open quote is refused at that quote") {
  for (const char* text : {
           "deny:\n  - \"move_file\nworkspace: {mode: ro}\n",
           "deny:\n  - 'move_file\nworkspace: {mode: ro}  # not the users'\n",
           "deny:\n  - \"move_file\n  - \"wipe\"\n",
           "deny:\n- \"move_file\n- wipe\"\n",
           "rules:\n  - name: \"a\n    tool: b\"\n",
           "tools:\n  deny: [\"a, b]\n  ask: [c\"]\n",
       }) {
    CHECK_CONTAINS(parse_error(text), "f:2: this is not valid YAML: a quote on this line is not");
  }
  CHECK(outline_of("a:\n  - 'x\n\n    y'\nb:\n- \"x\n z\"") == "{a:[<x\ny>] b:[<x z>]}");
}

TEST_CASE("YAML syntax errors point at their cause") {
  CHECK_CONTAINS(parse_error(","), "f:1: this is not valid YAML");
  CHECK_CONTAINS(parse_error("a: 1\nb: [x,\n  y\nc: 2"), "f:2: this is not valid YAML");
  CHECK_CONTAINS(parse_error("a: 1\nb\nc: 2"), "f:2: this is not valid YAML");
  CHECK_CONTAINS(parse_error("a: **/.env"), "put quotes around a pattern that starts with *");
  CHECK_CONTAINS(parse_error("a: *_file"), "put quotes around a pattern that starts with *");
  CHECK_CONTAINS(parse_error("a: \"git\\s+push\""), "a backslash is plain text");
  CHECK_CONTAINS(parse_error("a: !include b.yaml"), "'!include' is a YAML tag");
  CHECK_CONTAINS(parse_error("a: 1\n---\nb: 2"), "f:3: a second document");
  CHECK_CONTAINS(parse_error("```yaml\na: 1\n```"), "remove the ``` lines");
  CHECK_CONTAINS(parse_error("[a]: 1"), "a key must be a word");
}

TEST_CASE("YAML errors name odd characters") {
  for (const auto& [text, name] : std::vector<std::pair<std::string, std::string>>{
           {"a:\n\tb: 1", "a tab"},
           {"a: 1\n \tb: 1", "a tab"},
           {"a:\n\u00a0\u00a0b: 1", "a no-break space (U+00A0)"},
           {"a: 1\nb:\u00a0x\nc: 2", "a no-break space (U+00A0)"},
           {"a:\n  b:\u00a0x\n  c: 2", "a no-break space (U+00A0)"},
           {"a:\n  -\u00a0x", "a no-break space (U+00A0)"},
           {"a: 1\nb: [x,\u00a0y]", "a no-break space (U+00A0)"},
           {"a: 1\nb: x\u00a0# note", "a no-break space (U+00A0)"},
           {"a: 1\nb: x\u200b", "a zero-width space (U+200B)"},
           {"a: 1\n\ufeffb: x", "a byte order mark (U+FEFF)"},
           {"a: 1\nb\uff1ax\nc: 1", "a full-width colon (U+FF1A)"},
           {"a: 1\nb: \"x\u201d\nc: 1", "a curly quote (U+201D)"},
           {"a: 1\nb: 'caf\xE9'", "the byte 0xE9, which is not UTF-8"},
           {"a: 1\nb: x\x1by", "(U+001B)"},
           {"a: 1\nb: x\u2028c: 2", "(U+2028)"},
           {std::string("a: 1\n\0", 6), "a NUL byte"},
       }) {
    INFO(text);
    CHECK(parse_error(text).starts_with("f:2: "));
    CHECK_CONTAINS(parse_error(text), name);
  }
  CHECK(outline_of("a: 9.41\u202fAM\nb: '\u00a0'") == "{a:<9.41\u202fAM> b:<\u00a0>}");
}

TEST_CASE("YAML comments may hold anything, and end only at a line's end") {
  CHECK(outline_of("a: 1 # caf\xE9 \x0C\u00a0\u201c") == "{a:<1>}");
  CHECK(outline_of("a: 1 # x\u2028b: 2\xC2\x85"
                   "c: 3") == "{a:<1>}");
}

TEST_CASE("YAML 1.2 that libyaml refuses by itself is read") {
  CHECK(outline_of("a: [--listen, :8080, {x: ::1}]") == "{a:[<--listen> <:8080> {x:<::1>}]}");
  CHECK(outline_of("a: {x:, \u00e9:}") == "{a:{x:~ \u00e9:~}}");
  CHECK(outline_of("a: [1]\n\t\n \t# note\nb:\n  -\tx\n  - \ty\n\t") == "{a:[<1>] b:[<x> <y>]}");
  CHECK(outline_of("a: |\n  x\n  \t\n  -\ty\nb: []\n\t\n") == "{a:<x\n\t\n-\ty\n> b:[]}");
}

TEST_CASE("YAML in UTF-16 is read") {
  const std::u16string text = u"\ufeffa: \u00e9\U0001F600\r\n";
  std::string little;
  std::string big;
  for (const char16_t unit : text) {
    little += {static_cast<char>(unit & 0xFFU), static_cast<char>(unit >> 8U)};
    big += {static_cast<char>(unit >> 8U), static_cast<char>(unit & 0xFFU)};
  }
  CHECK(outline_of(little) == "{a:<\u00e9\U0001F600>}");
  CHECK(outline_of(big) == "{a:<\u00e9\U0001F600>}");
}

TEST_CASE("YAML null is only a bare word") {
  CHECK(outline_of("[~, null, NULL, 'null', '', !!str null]") == "[~ ~ ~ <null> <> <null>]");
  CHECK(outline_of("# nothing") == "~");
}

TEST_CASE("YAML merge keys fill in what a map lacks") {
  const std::string bases = "a: &a {x: 1, y: 1}\nb: &b {<<: *a, y: 2, z: 2}\n";
  const auto merged = [&](const char* map) { return outline(Node::parse(bases + map, "f")["c"]); };
  CHECK(merged("c: {<<: *b}") == "{y:<2> z:<2> x:<1>}");
  CHECK(merged("c: {x: null, <<: [*a, *b]}") == "{x:~ y:<1> z:<2>}");
  CHECK(merged("c: {'<<': 1}") == "{<<:<1>}");
  CHECK(Node::parse(bases + "c: {<<: *a}", "f")["c"]["x"].place() == "f:1");
  CHECK_CONTAINS(parse_error(bases + "c: {<<: a}"), "f:3: '<<' needs an alias of a map");
  CHECK_CONTAINS(parse_error(bases + "c: {<<: *a, <<: *b}"), "[*a, *b]");
}

TEST_CASE("YAML past a limit is refused") {
  CHECK_CONTAINS(parse_error(repeated("[", 100'000)), "the limit is 64 levels");
  CHECK_CONTAINS(parse_error(repeated("- ", 100'000)), "the limit is 64 levels");
  CHECK_CONTAINS(parse_error("[" + repeated("a,", 500'000) + "]"), "limit of 500000 values");

  std::string doubling = "k0: &k0 [a, a]\n";
  std::string deepening = "#" + repeated(" ", 1000) + "\nk0: &k0 [a]\n";
  for (int level = 1; level < 70; ++level) {
    const std::string own = "k" + std::to_string(level);
    const std::string alias = "*k" + std::to_string(level - 1);
    doubling += own + ": &" + own + " [" + alias + ", " + alias + "]\n";
    deepening += own + ": &" + own + " [" + alias + "]\n";
  }
  CHECK_CONTAINS(parse_error(doubling), "aliases make the file too large");
  CHECK_CONTAINS(parse_error(deepening), "the limit is 64 levels");
  CHECK_CONTAINS(parse_error("- &a " + repeated("x", 5000) + repeated("\n- *a", 1000)),
                 "aliases make the file too large");
  CHECK(parse_error("- &a [" + repeated("host.test,", 300) + "]" +
                    repeated("\n- {server: fetch, allow-host: *a}", 100))
            .empty());
}

TEST_CASE("YAML that loses one quote or bracket is refused, or keeps all its keys") {
  const std::string whole =
      "a:\n  - \"one\"\n  - 'two'  # it's \"fine\"\nb: {x: \"three\", y: ['four', five]}\n"
      "c:\n  x: 'six'\n  y: [\"seven\"]\nd: \"eight\"\n";
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::string text = whole;
    for (int slips = 1 + round % 2; slips > 0; --slips)
      text.erase(text.find_first_of("\"'[]{}", random() % (text.size() - 8)), 1);
    INFO(text);
    if (parse_error(text).empty()) CHECK(Node::parse(text, "f").members().size() == 4);
  }
}

}  // namespace
}  // namespace box::yaml
