#include "sandbox/manage/start_trial.hpp"

#include "audit/events.hpp"
#include "audit/read/log_file.hpp"
#include "audit/read/record.hpp"
#include "audit/store.hpp"
#include "base/os/paths.hpp"
#include "sandbox/runtime/sandbox.hpp"
#include "sandbox/runtime/tool_probe.hpp"

namespace box::sandbox {
namespace {

Strings hosts_refused_in(const std::string& id) {
  Strings hosts;
  audit::LogFile log(audit::Store(state_folder()).path_of(id));
  for (audit::Record record; log.advance();) {
    if (!record.read(log.line()) || !record.is(audit::event::kDenied) || !record["host"] ||
        record["rule"].equals("network.ignored"))
      continue;
    const auto port = static_cast<uint16_t>(record["port"].count().value_or(0));
    const std::string host =
        policy::with_port(record["host"].text(), policy::is_web_port(port) ? 0 : port);
    if (!has(hosts, host)) hosts.push_back(host);
  }
  return hosts;
}

}  // namespace

TrialResult try_start(Plan plan, const launcher::BackendFactory& backends) {
  plan.spec.label = plan.name + ": ";
  plan.policy.pin = policy::PinMode::off;
  plan.published.clear();  // The server may be running already, outside a box.
  plan.warnings.clear();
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
    if (listing.count || result.problem.empty())
      result = {listing.count, listing.problem, hosts_refused_in(plan.spec.id)};
    if (!listing.refused_handshake) break;
  }
  return result;
}

}  // namespace box::sandbox
