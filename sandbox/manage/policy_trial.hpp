#pragma once

#include <optional>
#include <string>
#include <vector>

#include "policy/judge.hpp"
#include "sandbox/manage/recorded_run.hpp"

// These answer `mcp-box policy test`: they show what a policy would decide, with no sandbox.
namespace box::sandbox {

// Holds a request that the user has made up.
struct TrialRequest {
  std::string method;
  std::string target;  // This is the name of a tool or prompt, or a URI.
  json::View arguments;
  std::optional<std::string> server;     // This tells which tools only read.
  std::optional<std::string> workspace;  // This is the path on the host, as it was typed.
};

// Holds an attempt of a recorded run, and the policy's decision, which differs from the recorded
// one.
struct ChangedDecision {
  RecordedRun::Attempt attempt;
  policy::Decision decision;
};

// Throws a UsageError if the decision depends on hints that only a running server can give.
policy::Decision try_request(policy::Policy policy, const TrialRequest& request);
// Replays the run at its recorded times, so that rate limits apply.
std::vector<ChangedDecision> try_run(policy::Policy policy, const RecordedRun& run);

}  // namespace box::sandbox
