#include "sandbox/manage/grants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "audit/read/overview.hpp"
#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "sandbox/manage/recorded_run.hpp"
#include "sandbox/plan/plan.hpp"
#include "sandbox/plan/policies.hpp"
#include "sandbox/plan/project_servers.hpp"
#include "sandbox/runtime/control_port.hpp"

namespace box::sandbox {
namespace {

constexpr Milliseconds kReloadLimit{3000};
constexpr size_t kSearchedRuns = 3;

std::string why_shut(json::View start) {
  if (start["sealed"].is_true())
    return "it was given -n none, or a policy with no network; use -n ask in that place";
  return start["network"].equals("bridge") ? "it is on the bridge network, which has no gate" : "";
}

Grantee& find_or_add(std::vector<Grantee>& grantees, const config::Owner& owner) {
  const auto found = std::ranges::find(grantees, owner.key(),
                                       [](const Grantee& each) { return each.owner.key(); });
  return found != grantees.end() ? *found : grantees.emplace_back(Grantee{owner});
}

// A project's server and a built-in one are known before they have run.
std::optional<config::Owner> planned_owner(const std::string& name,
                                           const config::Options& options) {
  if (!options.has(config::kFileOption) && !has(profiles::built_in_names(), name))
    return std::nullopt;
  return Plan::from(
             named_server({.options = options.only(
                               {config::kFileOption, config::kTrustOption, config::kRun.workspace}),
                           .operands = {name}}))
      .owner();
}

bool has_answer_for(const Grantee& grantee, const policy::HostRule& rule) {
  return config::GrantFile(grantee.owner).read().remove(rule);
}

bool is_still_refused(const Grantee& grantee, const policy::HostRule& rule) {
  if (any_covers(config::GrantFile(grantee.owner).read().allow, rule.host, rule.port)) return false;
  const audit::Store store(state_folder());
  for (size_t at = 0; at < std::min(grantee.runs.size(), kSearchedRuns); ++at) {
    for (const auto& attempt : RecordedRun::read(store, grantee.runs[at]).attempts) {
      if (!attempt.allowed && !attempt.host.empty() && rule.covers(attempt.host, attempt.port))
        return true;
    }
  }
  return false;
}

bool is_here(const Grantee& grantee) {
  const config::Owner& owner = grantee.owner;
  const Path folder =
      owner.project.empty() ? owner.workspace : Path(owner.project).parent_path().string();
  return !folder.empty() && is_within(std::filesystem::current_path(), folder);
}

// Keeps those that are chosen, unless none is.
void prefer(std::vector<Grantee>& grantees, const std::function<bool(const Grantee&)>& chosen) {
  if (grantees.size() < 2) return;
  const auto rest = std::stable_partition(grantees.begin(), grantees.end(), chosen);
  if (rest != grantees.begin()) grantees.erase(rest, grantees.end());
}

}  // namespace

policy::Grants grants_in_force(json::View start) {
  const auto owner = owner_in(start);
  try {
    if (owner && why_shut(start).empty()) return config::GrantFile(*owner).read();
  } catch (const Error&) {
    // `mcp-box allow --list` names the damaged file.
  }
  return {};
}

void check_against_floor(const std::vector<policy::HostRule>& hosts) {
  const auto floor = read_floor();
  if (!floor) return;
  const policy::NetworkAccess access{.floor =
                                         std::make_shared<policy::NetworkAccess>(floor->network())};
  for (const auto& [host, port] : hosts) {
    // A wildcard or the web's two ports may be allowed in part, and the gate refuses the rest.
    if (host.starts_with('*') || (port == 0 && !access.check_floor(host, 80))) continue;
    if (const auto refusal = access.check_floor(host, port == 0 ? 443 : port))
      throw UsageError(fmt::format("{}; see {}", refusal->reason, kFloorFile));
  }
}

std::vector<Grantee> find_grantees(const std::string& name, const config::Options& options) {
  const audit::Store store(state_folder());
  // A project's server may run under another name than it has in the file.
  const auto in_project =
      options.has(config::kFileOption) ? planned_owner(name, options) : std::nullopt;
  const bool is_id = !in_project && store.runs_named(name).empty() && has(store.ids(), name);
  const std::string own_name =
      in_project ? in_project->name : std::string(is_id ? audit::name_in_id(name) : name);
  std::vector<Grantee> grantees;
  if (in_project) grantees.push_back({*in_project});
  for (const std::string& id : store.runs_named(own_name)) {
    const auto run = audit::Overview::of(store, id, audit::Overview::Depth::start);
    const auto owner = run ? owner_in(json::View(run->start)) : std::nullopt;
    if (!owner) continue;
    Grantee& grantee = find_or_add(grantees, *owner);
    if (grantee.runs.empty()) grantee.why_shut = why_shut(json::View(run->start));
    grantee.runs.push_back(id);
  }
  Strings unreadable;
  for (const config::GrantFile& file : config::GrantFile::all(unreadable)) {
    if (file.owner().name == own_name) find_or_add(grantees, file.owner());
  }
  const auto workspace = options.path(config::kRun.workspace);
  std::erase_if(grantees, [&](const Grantee& each) {
    return (in_project && each.owner.key() != in_project->key()) ||
           (is_id && !has(each.runs, name)) ||
           (workspace && follow_links(*workspace).end != each.owner.workspace);
  });
  return grantees;
}

Grantee choose_grantee(const std::string& name, const config::Options& options,
                       const policy::HostRule& host, bool removes) {
  std::vector<Grantee> grantees = find_grantees(name, options);
  if (grantees.empty()) {
    const auto workspace = options.path(config::kRun.workspace);
    if (workspace && !exists(status_of(*workspace)))
      throw UsageError(fmt::format("--workspace: {} does not exist; name the server's workspace",
                                   workspace->string()));
    if (const auto owner = planned_owner(name, options)) return {*owner};
    throw UsageError(fmt::format(
        "no server has run as '{}'{}; start it once, or find its name with 'mcp-box ps -a'", name,
        options.has(config::kRun.workspace) ? " in that workspace" : ""));
  }
  if (!removes) prefer(grantees, [&](const Grantee& each) { return is_still_refused(each, host); });
  prefer(grantees, is_here);
  if (removes) prefer(grantees, [&](const Grantee& each) { return has_answer_for(each, host); });
  const audit::Store store(state_folder());
  prefer(grantees, [&](const Grantee& each) {
    return std::ranges::any_of(each.runs, [&](const std::string& id) { return store.is_live(id); });
  });
  if (grantees.size() == 1) return grantees[0];
  const Strings choices = strings_of(grantees, [](const Grantee& each) {
    return fmt::format("{} in {}", each.runs.empty() ? each.owner.server : each.runs[0],
                       each.owner.place().empty() ? "no workspace" : each.owner.place());
  });
  throw UsageError(fmt::format(
      "several servers are named '{}': {}. Give a run's id in place of the name, or add -w DIR",
      name, join(choices, "; ")));
}

Strings announce_grants(const Grantee& grantee) {
  Loop loop;
  std::list<LineSocket> sandboxes;
  Strings told;
  size_t waiting = 0;
  for (const std::string& id : grantee.runs) {
    Fd connection = connect_to_sandbox(id);
    if (!connection) continue;
    const Callback on_end = [&, id] {
      if (!has(told, id) && --waiting == 0) loop.stop();
    };
    const auto on_line = [&, id, on_end](const std::string& /*questions*/) {
      on_end();
      told.push_back(id);
    };
    sandboxes.emplace_back(loop, std::move(connection), LineSocket::Events{on_line, on_end})
        .send(R"({"do":"reload"})");
    ++waiting;
  }
  Timer limit(loop, [&] { loop.stop(); });
  limit.start(kReloadLimit);
  if (waiting > 0) loop.run();
  return told;
}

}  // namespace box::sandbox
