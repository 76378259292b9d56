#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/json/scanner.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/text/terminal.hpp"
#include "cli/subcommand.hpp"
#include "profiles/policies.hpp"
#include "sandbox/manage/policy_suggestion.hpp"
#include "sandbox/manage/policy_trial.hpp"
#include "sandbox/plan/plan_policy.hpp"

namespace box::cli {
namespace {

constexpr Option kTestLog{"log", "ID", "test: show what it would have changed in this run"};
constexpr Option kTestMethod{.name = "method",
                             .value = "METHOD",
                             .help = "test: resources/read for a URI, or prompts/get for a prompt",
                             .choices = "tools/call resources/read prompts/get"};
constexpr Option kTestServer{"server", "NAME", "test: the built-in server, for tools.read_only"};
constexpr Option kTestWorkspace{
    .name = "workspace", .value = "DIR", .help = "test: the workspace's host path", .letter = 'w'};

using sandbox::RecordedRun;
using Verdict = policy::Decision::Verdict;

std::string word_for(Verdict verdict) {
  return verdict == Verdict::allow ? "allow" : verdict == Verdict::ask ? "ask" : "deny";
}

int list_policies(const Options& options) {
  std::vector<Strings> rows{{"NAME", "DESCRIPTION"}};
  for (const std::string& name : profiles::policy_names()) {
    rows.push_back(
        {name, std::string(cut(profiles::policy_text(name).value_or("# "), '\n').first.substr(2))});
  }
  print_rows(rows, options);
  return 0;
}

int show(const Strings& references, const Options& options) {
  auto parts = sandbox::plan_of_policies(references).origins;
  std::ranges::stable_sort(parts, {}, [](const auto& part) { return part.key; });
  std::vector<Strings> rows{{"KEY", "FROM", "VALUE"}};
  for (const auto& part : parts) rows.push_back({part.key, part.origin, part.value});
  print_rows(rows, options);
  return 0;
}

int test_call(const policy::Policy& policy, const Strings& operands, const Options& options) {
  const std::string arguments = operands.size() > 1 ? operands[1] : "{}";
  if (operands.empty() || operands.size() > 2 || !json::parse(arguments).is_object()) {
    throw UsageError(
        R"(give a tool and its arguments as a JSON object, as in: policy test -p FILE read_file '{"path":"a"}')");
  }
  const Strings methods = split(kTestMethod.choices, ' ');
  const policy::Decision decision = sandbox::try_request(
      policy, {methods[options.choice(kTestMethod)], operands[0], json::parse(arguments),
               options.one(kTestServer), options.one(kTestWorkspace)});
  print_rows({{"DECISION", "RULE", "REASON"},
              {word_for(decision.verdict), decision.why.rule, decision.why.reason}},
             options);
  return decision.verdict == Verdict::allow ? 0 : 1;
}

int test_log(const policy::Policy& policy, const RecordedRun& run, const Options& options) {
  std::vector<Strings> rows{{"TIME", "WAS", "DECISION", "RULE", "ATTEMPT"}};
  bool stricter = false;
  for (const auto& [attempt, decision] : sandbox::try_run(policy, run)) {
    stricter = stricter || attempt.allowed;
    const std::string what =
        attempt.host.empty() ? fmt::format("{} {}", attempt.target, head(attempt.arguments, 200))
                             : (attempt.is_http() ? attempt.method + " " : "") +
                                   policy::with_port(attempt.host, attempt.port) + attempt.target;
    rows.push_back({format_timestamp(attempt.time), attempt.allowed ? "allow" : "deny",
                    word_for(decision.verdict), decision.why.rule, what});
  }
  if (rows.size() > 1) print_rows(rows, options);
  say(fmt::format("{} of {} calls and connections would be decided otherwise", rows.size() - 1,
                  run.attempts.size()));
  return stricter ? 1 : 0;
}

int take_action(const Invocation& given) {
  const Options& options = given.options;
  const std::string& action = given.operands[0];
  const Strings operands(given.operands.begin() + 1, given.operands.end());
  const audit::Store store(state_folder());
  Strings references = options.all(kRun.policy);
  if (action == "list") return list_policies(options);
  if (action == "show") {
    append(references, operands);
    return show(references, options);
  }
  if (action == "test") {
    const policy::Policy policy = sandbox::plan_of_policies(references).policy;
    const auto id = options.one(kTestLog);
    return id ? test_log(policy, RecordedRun::read(store, RecordedRun::ids_meant_by(store, *id)[0]),
                         options)
              : test_call(policy, operands, options);
  }
  if (action != "suggest")
    throw UsageError(fmt::format("unknown action '{}'; {}", action,
                                 suggest(action, {"list", "show", "test", "suggest"})));
  if (operands.empty()) throw UsageError("name the runs to learn from; 'mcp-box ps -a' lists them");
  sandbox::PolicySuggestion suggestion;
  for (const std::string& typed : operands) {
    for (const std::string& id : RecordedRun::ids_meant_by(store, typed))
      suggestion.add(RecordedRun::read(store, id));
  }
  if (!suggestion.allows_a_tool()) say("these runs used no tool, so this policy allows none");
  print(suggestion.text());
  return 0;
}

}  // namespace

Subcommand policy_command() {
  return {.name = "policy",
          .synopsis = "list | show [POLICY...] | test TOOL [JSON] | test --log ID | suggest ID...",
          .summary = "List, explain, try out or write a policy",
          .options = {kRun.policy, kTestLog, kTestMethod, kTestServer, kTestWorkspace, kJsonOption},
          .min_operands = 1,
          .max_operands = kAnyNumber,
          .run = take_action};
}

}  // namespace box::cli
