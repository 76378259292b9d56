// Clients' files, as JSON5 and as TOML: read, wrapped and unwrapped.

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text/diff.hpp"
#include "clients/files/entry_edits.hpp"
#include "clients/wrap/runner_command.hpp"
#include "clients/wrap/wrap_record.hpp"
#include "tests/fuzz/support.hpp"

namespace box::fuzz {
namespace {

using clients::ClientEntry;
using clients::ClientFile;

template <typename Action>
bool succeeds(const Action& action) {
  try {
    action();
    return true;
  } catch (const UsageError&) {
    return false;
  }
}

bool same(const ClientEntry& a, const ClientEntry& b) {
  return a.key_path == b.key_path && a.command == b.command && a.args == b.args && a.env == b.env;
}

// Returns false if the edit was refused.
template <typename Edit>
bool change(ClientFile& file, const ClientEntry& entry, const Edit& edit) {
  clients::EntryEdits edits(file);
  const bool changed = succeeds([&] { edits.change(entry, edit); });
  file = ClientFile(edits.text(), file.path());
  return changed;
}

void wrap_and_unwrap(const ClientFile& original, size_t at) {
  const auto before = ClientEntry::all_in(original);
  Strings words{before[at].command};
  append(words, before[at].args);
  succeeds([&] { clients::RunnerCommand::read(words); });

  ClientEntry boxed{
      .command = "/bin/mcp-box", .args = {"run", "shell", "--"}, .env = {{"ADDED", "1"}}};
  if (!before[at].args.empty()) boxed.args.push_back(before[at].args.back());
  ClientFile file = original;
  clients::WrapRecord record("/no/such/file");
  if (!change(file, before[at],
              [&](ClientFile& part) { record.wrap(part, before[at], boxed, 1); })) {
    require(file.text() == original.text(), "a change that fails changes nothing");
    return;
  }
  const auto after = ClientEntry::all_in(file);
  require(after.size() == before.size() && after[at].command == boxed.command &&
              after[at].args == boxed.args,
          "the entry is wrapped");
  for (size_t other = 0; other < before.size(); ++other)
    require(other == at || same(before[other], after[other]), "no other entry changes");
  line_diff(original.text(), file.text());
  require(change(file, after[at], [&](ClientFile& part) { record.unwrap(part, after[at]); }) &&
              same(ClientEntry::all_in(file).at(at), before[at]),
          "undo restores the entry");
}

}  // namespace

void run(std::string_view input) {
  for (const char* name : {"file.json", "file.toml"}) {
    std::optional<ClientFile> file;
    std::vector<ClientEntry> entries;
    if (!succeeds([&] { entries = ClientEntry::all_in(file.emplace(std::string(input), name)); })) {
      const bool is_small_json = std::count(input.begin(), input.end(), '[') +
                                         std::count(input.begin(), input.end(), '{') <
                                     100 &&
                                 !contains(input, {"\0", 1}) && nlohmann::json::accept(input);
      require(!is_small_json || contains(name, "toml"), "all JSON is read");
    }
    for (size_t at = 0; at < std::min<size_t>(entries.size(), 3); ++at) {
      if (entries[at].problem.empty()) wrap_and_unwrap(*file, at);
    }
  }
}

}  // namespace box::fuzz
