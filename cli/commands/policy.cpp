#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/json/scanner.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/text/terminal.hpp"
#include "sandbox/manage/policy_suggestion.hpp"
#include "cli/subcommand.hpp"
#include "policy/judge.hpp"
#include "profiles/policies.hpp"
#include "profiles/server.hpp"
#include "sandbox/plan/plan.hpp"
#include "sandbox/plan/policies.hpp"

namespace box::cli {
namespace {

using Verdict = policy::Decision::Verdict;

std::string word_for(Verdict verdict) {
  return verdict == Verdict::allow ? "allow" : verdict == Verdict::ask ? "ask" : "deny";
}

// The first row is the heading, and in lower case the keys for --json.
void print_rows(const std::vector<Strings>& rows, const config::Options& options) {
  if (!options.has("json")) {
    print(format_table(rows));
    return;
  }
  for (size_t at = 1; at < rows.size(); ++at) {
    json::Object line;
    for (size_t column = 0; column < rows[0].size(); ++column)
      line.text(lower(rows[0][column]), rows[at][column]);
    print(line.str() + "\n");
  }
}

int list(const config::Options& options) {
  std::vector<Strings> rows{{"NAME", "DESCRIPTION"}};
  for (const std::string& name : profiles::policy_names()) {
    rows.push_back(
        {name, std::string(cut(profiles::policy_text(name).value_or("# "), '\n').first.substr(2))});
  }
  print_rows(rows, options);
  return 0;
}

int show(const Strings& references, const config::Options& options) {
  auto parts = sandbox::stack_policies(references).parts();
  std::stable_sort(parts.begin(), parts.end(),
                   [](const auto& a, const auto& b) { return a.key < b.key; });
  std::vector<Strings> rows{{"KEY", "FROM", "VALUE"}};
  for (const auto& part : parts) rows.push_back({part.key, part.origin, part.value});
  print_rows(rows, options);
  return 0;
}

int test_call(policy::Policy policy, const Strings& operands, const config::Options& options) {
  const std::string arguments = operands.size() > 1 ? operands[1] : "{}";
  if (operands.empty() || operands.size() > 2 || !json::parse(arguments).is_object()) {
    throw UsageError(
        R"(give a tool and its arguments as a JSON object, as in: policy test -p FILE read_file '{"path":"a"}')");
  }
  if (const auto server = options.one("server"))
    policy.tools.reading = profiles::Server::named(*server).reading_tools;
  const Strings methods = policy::rule_methods();
  const std::string& method = methods[sandbox::choice_of(options, "method", methods)];
  if (method == policy::kCallTool && policy.tools.goes_by_hints()) {
    throw UsageError(
        "this policy allows only tools that read; name a built-in --server, or test a past run "
        "with --log");
  }
  if (const auto workspace = options.one("workspace"))
    policy.places.workspace_aliases = {tidy(user_path(*workspace, "--workspace"))};
  const policy::Decision decision =
      policy::Judge(policy).decide(method, operands[0], json::parse(arguments), now());
  print_rows({{"DECISION", "RULE", "REASON"},
              {word_for(decision.verdict), decision.why.rule, decision.why.reason}},
             options);
  return decision.verdict == Verdict::allow ? 0 : 1;
}

policy::Decision decide_connection(const policy::NetworkAccess& network,
                                   const PastRun::Attempt& attempt) {
  std::optional<policy::Refusal> refusal;
  const auto address = policy::Address::parse(attempt.address);
  if (network.mode == policy::Network::none) refusal = {"network.mode", "there is no network"};
  if (network.gated()) refusal = network.check_name(attempt.host);
  if (network.gated() && !refusal && attempt.port != 0)
    refusal = network.check_port(attempt.host, attempt.port);
  if (network.gated() && !refusal && address)
    refusal = network.check_address(attempt.host, attempt.port, *address);
  return refusal ? policy::Decision{Verdict::deny, *refusal} : policy::Decision();
}

int test_log(policy::Policy policy, const PastRun& run, const config::Options& options) {
  run.complete(policy);
  policy::Judge judge(policy);
  std::vector<Strings> rows{{"TIME", "WAS", "DECISION", "RULE", "ATTEMPT"}};
  bool stricter = false;
  for (const PastRun::Attempt& attempt : run.attempts) {
    const Instant time(attempt.time.time_since_epoch());
    const bool is_call = attempt.host.empty();
    const auto decision =
        is_call ? judge.decide(attempt.method, attempt.target, json::View(attempt.arguments), time)
                : decide_connection(policy.network, attempt);
    if (decision.verdict == Verdict::allow) judge.count(decision, time);
    const std::string was = attempt.allowed ? "allow" : "deny";
    if (was == word_for(decision.verdict)) continue;
    stricter = stricter || attempt.allowed;
    const std::string what =
        is_call ? fmt::format("{} {}", attempt.target, head(attempt.arguments, 200))
                : attempt.host + (attempt.port == 0 ? "" : fmt::format(":{}", attempt.port));
    rows.push_back(
        {format_timestamp(attempt.time), was, word_for(decision.verdict), decision.why.rule, what});
  }
  if (rows.size() > 1) print_rows(rows, options);
  say(fmt::format("{} of {} calls and connections would be decided otherwise", rows.size() - 1,
                  run.attempts.size()));
  return stricter ? 1 : 0;
}

int take_action(const Invocation& invocation) {
  const config::Options& options = invocation.options;
  const std::string& action = invocation.operands[0];
  const Strings operands(invocation.operands.begin() + 1, invocation.operands.end());
  const audit::Store store(state_folder());
  Strings references = options.all("policy");
  if (action == "list") return list(options);
  if (action == "show") {
    append(references, operands);
    return show(references, options);
  }
  if (action == "test") {
    const policy::Policy policy = sandbox::stack_policies(references).policy();
    const auto id = options.one("log");
    return id ? test_log(policy, PastRun::read(store, PastRun::ids_meant_by(store, *id)[0]),
                         options)
              : test_call(policy, operands, options);
  }
  if (action != "suggest")
    throw UsageError(fmt::format("unknown action '{}'; {}", action,
                                 suggest(action, {"list", "show", "test", "suggest"})));
  if (operands.empty()) throw UsageError("name the runs to learn from; 'mcp-box ps -a' lists them");
  PolicySuggestion suggestion;
  for (const std::string& typed : operands) {
    for (const std::string& id : PastRun::ids_meant_by(store, typed))
      suggestion.add(PastRun::read(store, id));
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
          .options = {config::run_option("policy"),
                      {"log", "ID", "test: show what it would have changed in this run"},
                      {"method", "METHOD",
                       "test: resources/read for a URI, or prompts/get for a prompt"},
                      {"server", "NAME", "test: the built-in server, for tools.read_only"},
                      {.name = "workspace",
                       .value = "DIR",
                       .help = "test: the workspace's host path",
                       .letter = 'w'},
                      kJsonOption},
          .min_operands = 1,
          .max_operands = kAnyNumber,
          .run = take_action};
}

}  // namespace box::cli
