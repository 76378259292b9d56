#include "sandbox/manage/start_trial.hpp"

#include <fmt/format.h>

#include "audit/events.hpp"
#include "audit/read/log_file.hpp"
#include "audit/read/record.hpp"
#include "audit/store.hpp"
#include "base/os/paths.hpp"
#include "sandbox/runtime/sandbox.hpp"
#include "sandbox/runtime/tool_probe.hpp"

namespace box::sandbox {
namespace {

// Adds what the sandbox's log says of the hosts that the server tried.
void add_hosts_tried(TrialResult& result, const std::string& id) {
  std::string unreachable;
  audit::LogFile log(audit::Store(state_folder()).path_of(id));
  for (audit::Record record; log.advance();) {
    if (!record.read(log.line()) || !record["host"]) continue;
    const auto port = static_cast<uint16_t>(record["port"].count().value_or(0));
    const std::string host =
        policy::with_port(record["host"].text(), policy::is_web_port(port) ? 0 : port);
    if (record.is(audit::event::kEgressEnd) && record["error"])
      unreachable =
          fmt::format("{} is allowed, but was out of reach ({}); ", host, record["error"].text());
    if (record.is(audit::event::kDenied) && !record["rule"].equals("network.ignored") &&
        !has(result.refused_hosts, host))
      result.refused_hosts.push_back(host);
  }
  if (!result.tool_count) result.problem.insert(0, unreachable);
}

}  // namespace

TrialResult try_start(Plan plan, const launcher::BackendFactory& backends) {
  plan.spec.label = plan.name + ": ";
  plan.policy.pin = policy::PinMode::off;
  plan.published.clear();  // The server may be running already, outside a box.
  plan.warnings.clear();
  plan.tracking.reset();
  // With an idle time, a server starts at once and still has its replies cached.
  plan.lifecycle =
      plan.lifecycle.lazy ? LifecycleOptions{.idle = std::chrono::hours(1)} : LifecycleOptions();
  TrialResult result;
  for (const auto generation : {proxy::Generation::legacy, proxy::Generation::modern}) {
    ToolListing listing;
    plan.spec.id = audit::new_sandbox_id(plan.name);
    {
      Loop loop;
      Sandbox sandbox(loop, plan, backends);
      listing = list_tools(loop, sandbox, generation);
    }
    if (listing.count || result.problem.empty()) {
      result = {listing.count, replace_all(listing.problem, "mcp-box: ", "")};
      result.offer = listing.offer;
      add_hosts_tried(result, plan.spec.id);
    }
    if (!listing.refused_handshake) break;
  }
  return result;
}

}  // namespace box::sandbox
