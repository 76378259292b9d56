#include "sandbox/plan/run_plans.hpp"

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "sandbox/plan/project_lock.hpp"
#include "sandbox/plan/project_servers.hpp"
#include "sandbox/plan/user_defaults.hpp"

namespace box::sandbox {

using config::kRun;

bool has_client(const config::Invocation& server) {
  if (server.options.has(kRun.dry_run)) return false;
  if (server.args.empty()) return !server.options.has(kRun.exec);
  return !is_exec(server, profiles::Server::named(server.operands[0]));
}

Strings dry_run_command(const config::Invocation& server,
                        const launcher::BackendFactory& backends) {
  const Plan plan = Plan::from(server, Plan::Purpose::dry_run, lock_for(server));
  if (!plan.refusal.empty()) throw Failure(plan.refusal);
  for (const launcher::Mount& mount : plan.spec.mounts) {
    if (mount.role == launcher::Mount::Role::system) say("the server can read " + mount.target);
  }
  return backends(plan.engine)->command_line(plan.spec);
}

ServePlan plan_serve(const config::Invocation& given, bool starts_all) {
  config::Options base;
  base.add(kRun.lazy);
  std::vector<config::Invocation> servers = project_servers(given, given.operands, base);
  const auto lock = lock_for(servers[0]);
  ServePlan served;
  for (config::Invocation& server : servers) {
    server = with_user_defaults(server);
    if (starts_all) server.options.remove(kRun.lazy);
    Plan plan = Plan::from(server, Plan::Purpose::serve, lock);
    if (plan.spec.exec || server.options.has(kRun.dry_run)) {
      say(plan.spec.label + "left out, as it is a plain command or a dry run");
      continue;
    }
    served.names.push_back(server.origin->name);
    served.plans.push_back(std::move(plan));
  }
  if (served.plans.empty())
    throw UsageError("there is no server to serve; add one to the project file");
  return served;
}

}  // namespace box::sandbox
