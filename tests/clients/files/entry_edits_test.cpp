#include "clients/files/entry_edits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "tests/support.hpp"

namespace box::clients {
namespace {

// Entries in each of TOML's forms, with the parts of one entry often far apart.
std::string random_toml(std::mt19937& random) {
  Strings dotted;
  Strings tables;
  for (int number = 0; number < 6; ++number) {
    const std::string key = fmt::format("mcp_servers.s{}", number);
    const size_t form = random() % 4;
    if (form == 0) {
      append(dotted, {key + ".command = 'npx' # why", key + ".args = [\n  'a', # one\n]"});
    } else if (form == 1) {
      dotted.push_back(key + " = { command = 'npx', args = ['a', 'b'] }");
    } else {
      tables.push_back("[" + key + "] # here\n\n# The runner.\n  command = 'npx'");
      if (form == 3) tables.push_back("[" + key + ".env]\nOLD = 'x'");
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
    for (const ClientEntry& entry : ClientEntry::all_in(original)) {
      const auto edit = [&](ClientFile& file) {
        file.set(entry.key_path, "command", "'box'");
        file.set_strings(entry.key_path, "args", {"run", entry.name, "b"}, "command");
        entry.add_variable(file, "NEW", "1");
        Strings env = entry.key_path;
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
  for (const ClientEntry& entry : ClientEntry::all_in(file)) {
    usage_error([&] {
      edits.change(entry, [&](ClientFile& document) {
        CHECK(ClientEntry::all_in(document).size() == 1);
        document.set(entry.key_path, "command", R"("z")");
        if (entry.name == "a") throw UsageError("refused");
      });
    });
  }
  CHECK(edits.text() == R"({"mcpServers": {"a": {"command": "x"}, "b": {"command": "z"}}})");
}

}  // namespace
}  // namespace box::clients
