#include "sandbox/manage/policy_trial.hpp"

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/os/spelling.hpp"
#include "profiles/server.hpp"

namespace box::sandbox {
namespace {

policy::Decision decide_connection(const policy::NetworkAccess& network,
                                   const RecordedRun::Attempt& attempt) {
  using enum policy::Decision::Verdict;
  if (network.mode == policy::NetworkMode::bridge) return {};
  if (network.mode == policy::NetworkMode::none)
    return {deny, {"network.mode", "there is no network"}};
  auto refusal = policy::is_literal(attempt.host) ? std::nullopt : network.check_name(attempt.host);
  if (!refusal && attempt.port != 0) refusal = network.check_port(attempt.host, attempt.port);
  if (refusal) return {network.asks_about(*refusal) ? ask : deny, *refusal};
  if (const auto address = policy::Address::parse(attempt.address))
    refusal = network.check_address(attempt.host, attempt.port, *address);
  // A log that keeps no arguments has no paths either.
  if (!refusal && attempt.is_http() && attempt.target.starts_with('/'))
    refusal = network.http.check(attempt.host, attempt.port, attempt.method, attempt.target);
  return refusal ? policy::Decision{deny, *refusal} : policy::Decision();
}

}  // namespace

policy::Decision try_request(policy::Policy policy, const TrialRequest& request) {
  if (request.server)
    policy.tools.reading_tools = profiles::Server::named(*request.server).reading_tools;
  if (request.method == policy::kCallTool && policy.tools.goes_by_hints()) {
    throw UsageError(
        "this policy allows only tools that read; name a built-in --server, or test a past run "
        "with --log");
  }
  if (request.workspace)
    policy.paths.workspace_aliases = {tidy(user_path(*request.workspace, "--workspace"))};
  policy.paths.ignores_case =
      has_other_spellings(request.workspace ? policy.paths.workspace_aliases[0] : "/");
  return policy::Judge(policy).decide(request.method, request.target, request.arguments, now());
}

std::vector<ChangedDecision> try_run(policy::Policy policy, const RecordedRun& run) {
  using enum policy::Decision::Verdict;
  run.fill_in(policy);
  policy::Judge judge(policy);
  std::vector<ChangedDecision> changes;
  for (const RecordedRun::Attempt& attempt : run.attempts) {
    const Instant time(attempt.time.time_since_epoch());
    const auto decision = attempt.host.empty() ? judge.decide(attempt.method, attempt.target,
                                                              json::View(attempt.arguments), time)
                                               : decide_connection(policy.network, attempt);
    if (decision.verdict == allow) judge.count(decision, time);
    if (decision.verdict != (attempt.allowed ? allow : deny))
      changes.push_back({attempt, decision});
  }
  return changes;
}

}  // namespace box::sandbox
