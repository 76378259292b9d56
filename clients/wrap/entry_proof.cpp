#include "clients/wrap/entry_proof.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "sandbox/plan/server_image.hpp"

namespace box::clients {
namespace {

constexpr size_t kMostNamedHosts = 5;

// A cause may have the server's last lines under it, which stderr has shown already.
std::string on_one_line(const std::string& text) {
  constexpr size_t kLongestCause = 400;
  Strings lines = strings_of(split(text, '\n'), trim);
  std::erase(lines, "");
  const std::string line = join(lines, " ");
  return line.size() > kLongestCause ? std::string(head(line, kLongestCause)) + "..." : line;
}

// The entry's own registry must not be remembered as the package's, so this builds as `run` does.
bool make_image_for(const EntryStart& start, const launcher::BackendFactory& backends,
                    std::string& failure) {
  const auto fail = [&](const Error& error) {
    say(error.what());
    failure = "its image could not be made: " + on_one_line(error.what());
    return false;
  };
  try {
    sandbox::build_missing_image(start.run, backends);
    return true;
  } catch (const Failure& error) {
    return fail(error);
  } catch (const UsageError& error) {
    return fail(error);
  }
}

void try_entry(EntryProof& proof, const launcher::BackendFactory& backends, const Starter& start) {
  const EntryStart& how = proof.boxed.start;
  const sandbox::Plan plan = plan_of(how);
  const StartScope scope(how);
  if (!make_image_for(how, backends, proof.failure)) return;
  sandbox::TrialResult result = start(plan);
  proof.tool_count = result.tool_count;
  Strings& hosts = result.refused_hosts;
  std::erase_if(hosts,
                [](const std::string& host) { return contains(host, ClientVariables::kInvented); });
  if (hosts.empty() && !result.tool_count)
    proof.failure = "it did not start in a box: " + on_one_line(result.problem);
  if (hosts.empty()) return;
  hosts.resize(std::min(hosts.size(), kMostNamedHosts));
  const std::string fix =
      plan.policy.network.is_sealed()
          ? "give it a network"
          : fmt::format("run: mcp-box allow {} {}", plan.name, shell_line(hosts));
  proof.boxed.notes.insert(
      proof.boxed.notes.begin(),
      result.tool_count
          ? fmt::format("it was refused {}; if it needs that, {}", join(hosts, ", "), fix)
          : fmt::format("it was refused {}, and did not start; to let it, {}", join(hosts, ", "),
                        fix));
}

}  // namespace

std::vector<Path> make_missing_folders(const BoxedEntry& boxed) {
  std::vector<Path> made;
  for (const Path& folder : boxed.missing_folders) {
    for (Path above = folder; !exists(status_of(above)); above = above.parent_path())
      made.push_back(above);
    make_private_folder(folder);
  }
  return made;
}

EntryProof EntryProof::make(const ClientEntry& entry, BoxedEntry boxed,
                            const launcher::BackendFactory& backends, const Starter& start) {
  EntryProof proof{entry, std::move(boxed)};
  say(fmt::format("trying {} in a box", entry.name));
  std::vector<Path> made;
  // Any other Error stands for a signal, which ends the command.
  try {
    made = make_missing_folders(proof.boxed);
    try_entry(proof, backends, start);
  } catch (const Failure& error) {
    proof.failure = "it did not start in a box: " + on_one_line(error.what());
  } catch (const UsageError& error) {
    proof.failure = "it did not start in a box: " + on_one_line(error.what());
  }
  if (proof.failure.empty()) return proof;
  for (const Path& folder : made) {
    std::error_code not_empty;
    std::filesystem::remove(folder, not_empty);
  }
  if (const Strings& invented = proof.boxed.start.invented; !invented.empty()) {
    proof.failure +=
        fmt::format(". It was tried with a made-up {}; if that is why, set it in this shell",
                    join(invented, " and "));
  }
  return proof;
}

bool EntryProof::is_for(const ClientEntry& other) const {
  return entry.key_path == other.key_path && entry.command == other.command &&
         entry.args == other.args && entry.env == other.env && entry.folder == other.folder &&
         entry.forwarded == other.forwarded && entry.env_file == other.env_file &&
         entry.problem == other.problem && entry.remote == other.remote;
}

}  // namespace box::clients
