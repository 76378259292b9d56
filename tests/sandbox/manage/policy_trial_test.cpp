#include "sandbox/manage/policy_trial.hpp"

#include "sandbox/manage/policy_suggestion.hpp"
#include "sandbox/plan/policies.hpp"
#include "tests/temp_home.hpp"

namespace box::sandbox {
namespace {

TEST_CASE("a suggested policy decides its own run as before, and refuses what is new") {
  const TempHome home;
  RecordedRun run{
      .start = R"({"sandbox":"fetch-1","server":"fetch","network":"public"})",
      .attempts = {{.method = "tools/call", .target = "get*", .arguments = "{}", .allowed = true},
                   {.method = "tools/call", .target = "put", .arguments = "{}"},
                   {.host = "example.com", .port = 443, .allowed = true}}};
  PolicySuggestion suggestion;
  suggestion.add(run);
  rewrite_file(home / "policy.yaml", suggestion.text());
  const policy::Policy suggested = stack_policies({home / "policy.yaml"}).policy();
  CHECK(try_run(suggested, run).empty());

  run.attempts[0].target = "get_all";
  run.attempts[2].port = 80;
  const std::vector<ChangedDecision> changes = try_run(suggested, run);
  REQUIRE(changes.size() == 2);
  CHECK(changes[0].attempt.target == "get_all");
  CHECK(changes[1].decision.verdict == policy::Decision::Verdict::deny);
}

}  // namespace
}  // namespace box::sandbox
