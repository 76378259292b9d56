#include "clients/wrap/wrap_files.hpp"

#include <fmt/format.h>

#include <set>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "config/client_table.hpp"
#include "config/settings.hpp"
#include "sandbox/plan/policies.hpp"

namespace box::clients {
namespace {

std::vector<Path> find_client_files(const std::optional<std::string>& named, bool all) {
  std::vector<Path> files;
  std::set<Path> seen;
  Strings tried;
  Strings installed;
  for (const config::Client& client : config::supported_clients()) {
    if (named.value_or(std::string(client.name)) != client.name) continue;
    for (const Path& file : client.files()) {
      if (!has(tried, file.native())) tried.push_back(file);
      if (!exists(status_of(file)) || !seen.insert(follow_links(file).end).second) continue;
      if (named || all || !config::project_folder_of(file).empty()) files.push_back(file);
      if (!has(installed, client.name)) installed.emplace_back(client.name);
    }
  }
  if (!files.empty()) return files;
  if (named)
    throw UsageError(fmt::format("{} has no config file; name yours. Looked for: {}", *named,
                                 join(tried, ", ")));
  throw UsageError(
      installed.empty()
          ? "there is no client's config in this folder or your home; name a FILE"
          : "there is no client's config in this folder; name a FILE, add --all, or add --client "
            "with one of yours: " +
                join(installed, ", "));
}

// A preview needs no engine, so one that does not answer is taken to be the usual kind.
bool is_local(const launcher::BackendFactory& backends, const std::string& named) {
  config::Options options;
  if (!named.empty()) options.add(config::kRun.engine, named);
  try {
    return backends(config::Settings::load().engine_for(options))->facts().local;
  } catch (const Failure&) {
    return true;
  }
}

}  // namespace

bool wrap_files(const WrapRequest& request, const launcher::BackendFactory& backends,
                const Starter& start) {
  using enum WrapRequest::Action;
  const auto files = request.file ? std::vector{*request.file}
                                  : find_client_files(request.client, request.all_clients);
  // A file or policy that is broken stops the command before anything is changed.
  for (const Path& file : files) FileRewrite{file};
  sandbox::stack_policies(request.policies, {}, nullptr);
  std::map<std::string, bool> local_engines;
  const auto is_engine_local = [&](const std::string& engine) {
    if (!local_engines.contains(engine)) local_engines[engine] = is_local(backends, engine);
    return local_engines[engine];
  };
  bool all_passed = true;
  for (const Path& file : files) {
    const WrapContext context{file, request.policies, is_engine_local, request.takes_remote};
    // A build is slow, and a client may write meanwhile, so the file is read again afterwards.
    std::vector<EntryProof> proofs;
    if (request.action == write) proofs = FileRewrite(file).prove(context, backends, start);
    FileRewrite rewrite(file, request.action != show);
    request.action == undo ? rewrite.undo()
                           : rewrite.wrap(context, request.action == write ? &proofs : nullptr);
    for (const EntryReport& entry : rewrite.report())
      all_passed = all_passed && entry.state != EntryReport::State::failed;
    request.on_rewrite(file, rewrite);
    if (request.action != show && rewrite.has_changes()) request.on_written(file, rewrite.write());
  }
  return all_passed;
}

}  // namespace box::clients
