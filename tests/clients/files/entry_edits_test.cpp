#include "clients/files/entry_edits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "tests/support.hpp"

namespace box::clients {
namespace {

// Entries in each of TOML's spellings, with the parts of one entry often far apart.
std::string random_toml(std::mt19937& random) {
  Strings dotted;
  Strings tables;
  for (int number = 0; number < 6; ++number) {
    const std::string key = fmt::format("mcp_servers.s{}", number);
    const size_t spelling = random() % 4;
    if (spelling == 0) {
      append(dotted, {key + ".command = 'npx' # why", key + ".args = [\n  'a', # one\n]"});
    } else if (spelling == 1) {
      dotted.push_back(key + " = { command = 'npx', args = ['a', 'b'] }");
    } else {
      tables.push_back("[" + key + "] # here\n\n# The runner.\n  command = 'npx'");
      if (spelling == 3) tables.push_back("[" + key + ".env]\nOLD = 'x'");
    }
  }
  std::shuffle(dotted.begin(), dotted.end(), random);
  std::shuffle(tables.begin(), tables.end(), random);
  append(dotted, tables);
  const std::string text = join(dotted, "\n") + (random() % 2 == 0 ? "\n" : "");
  return random() % 2 == 0 ? text : std::string(kByteOrderMark) + replace_all(text, "\n", "\r\n");
}

TEST_CASE("editing entries apart gives the same bytes as editing the whole file") {
  std::mt19937 random(4);
  for (int round = 0; round < 100; ++round) {
    const ClientFile original(random_toml(random), "config.toml");
    CAPTURE(original.text());
    ClientFile whole = original;
    EntryEdits edits(original);
    for (const ClientEntry& entry : original.entries()) {
      const auto edit = [&](ClientFile& file) {
        file.set(entry.place, "command", "'box'");
        file.set_words(entry.place, "args", {"run", entry.name, "b"}, "command");
        file.add_variable(entry.place, "NEW", "1", "args");
        Strings env = entry.place;
        env.emplace_back("env");
        file.set(env, "OLD", "");
      };
      edit(whole);
      edits.change(entry, edit);
    }
    REQUIRE(edits.text() == whole.text());
  }
}

TEST_CASE("an entry is edited in a document that holds no other, and a failed edit is dropped") {
  const ClientFile file(R"({"mcpServers": {"a": {"command": "x"}, "b": {"command": "y"}}})", "f");
  EntryEdits edits(file);
  for (const ClientEntry& entry : file.entries()) {
    usage_error([&] {
      edits.change(entry, [&](ClientFile& document) {
        CHECK(document.entries().size() == 1);
        document.set(entry.place, "command", R"("z")");
        if (entry.name == "a") throw UsageError("refused");
      });
    });
  }
  CHECK(edits.text() == R"({"mcpServers": {"a": {"command": "x"}, "b": {"command": "z"}}})");
}

}  // namespace
}  // namespace box::clients
