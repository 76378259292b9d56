#include "sandbox/runtime/host_permits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "policy/host_question.hpp"
#include "proxy/gate/sockets.hpp"

namespace box::sandbox {

using proxy::Answer;

HostPermits::HostPermits(Loop& loop, Setup setup)
    : setup_(std::move(setup)),
      access_(setup_.plan.policy.network),
      saved_(loop, setup_.plan.owner(), setup_.journal, setup_.warn),
      deadline_(loop, [this] { expire(); }) {}

void HostPermits::refresh() {
  if (!access_.takes_grants() || !saved_.refresh()) return;
  // A stored grant takes the place of a yes for this run, so that removing it ends both.
  std::erase_if(for_this_run_.allow, [&](const policy::HostRule& rule) {
    return any_covers(saved_.grants().allow, rule.host, rule.port);
  });
  apply_grants();
}

void HostPermits::apply_grants() {
  access_.granted = saved_.grants().allow;
  access_.granted.insert(access_.granted.end(), for_this_run_.allow.begin(),
                         for_this_run_.allow.end());
  setup_.on_change();
}

proxy::Permits::Ruling HostPermits::decide(const audit::Destination& destination, Asking asking) {
  auto refusal = access_.check_port(destination.host, destination.port);
  if (!refusal || refusal->rule == policy::kIgnoredRule || !access_.asks_about(*refusal))
    return {.refusal = std::move(refusal)};
  const bool was_declined = any_covers(for_this_run_.never, destination.host, destination.port) ||
                            any_covers(saved_.grants().never, destination.host, destination.port);
  const char* why_not = was_declined ? "the user has declined it" : try_to_ask(destination, asking);
  if (why_not == nullptr) return {.is_held = true};
  const std::string target = policy::with_port(destination.host, destination.port);
  return {
      .refusal = {{std::string(was_declined ? proxy::kDeclinedRule : "network.ask"),
                   fmt::format("{} is not allowed, and {}; to allow it, run: {}", target, why_not,
                               shell_line({"mcp-box", "allow", setup_.plan.name, target}))}}};
}

// Returns null if the user is being asked, and otherwise the reason why not.
const char* HostPermits::try_to_ask(const audit::Destination& destination, Asking asking) {
  const policy::HostRule target{destination.host, destination.port};
  if (std::ranges::count(asked_, target, &Asked::target) > 0) return nullptr;
  if (asking == Asking::only_if_begun || budget_.was_just_asked(target, destination.calls, now()))
    return "the user gave no answer";
  // Programs try a port to see whether it is free, or whether a child of theirs is ready. Holding
  // such a try would give them the wrong answer, and a yes would lead nowhere.
  if (target.host == policy::kLocalhost && proxy::is_unused_on_loopback(target.port))
    return "nothing on your machine listens there";
  const bool client_asks = client_.can_ask();
  if (!client_asks && !setup_.questions.has_terminal()) return "nobody is there to ask";
  if (asked_.size() == kMostWaiting || !budget_.spend(destination.calls, now()))
    return "the server has caused too many questions";
  const std::string text = setup_.masker.in_text(
      policy::host_question(access_, setup_.plan.name, target, !destination.calls.empty(),
                            client_.newest_tool()),
      Masker::Scope::distinctive);
  asked_.push_back({setup_.questions.add({proxy::Topic::host, text, client_asks}), destination,
                    now() + proxy::kApprovalLife});
  deadline_.ring_by(asked_.back().deadline);
  return nullptr;
}

void HostPermits::take_answers() {
  for (const Asked& asked : std::exchange(asked_, {})) {
    const proxy::Question question = setup_.questions.all().at(asked.number);
    if (question.answer) {
      settle(asked, *question.answer, question.was_answered_in_terminal);
    } else if (!access_.check_port(asked.destination.host, asked.destination.port)) {
      setup_.questions.remove(asked.number);
    } else {
      asked_.push_back(asked);
    }
  }
}

void HostPermits::withdraw_questions() {
  for (const Asked& asked : asked_) setup_.questions.answer(asked.number, Answer::withdrawn);
  take_answers();
}

void HostPermits::expire() {
  for (const Asked& asked : asked_) {
    asked.deadline <= now() ? setup_.questions.answer(asked.number, Answer::expired)
                            : deadline_.ring_by(asked.deadline);
  }
}

void HostPermits::settle(const Asked& asked, Answer answer, bool from_terminal) {
  setup_.questions.remove(asked.number);
  setup_.journal.approval(asked.destination, for_log(answer, from_terminal));
  setup_.journal.flush();
  const policy::HostRule target = asked.target();
  if (is_yes(answer)) {
    for_this_run_.add(target);
    apply_grants();
  } else {
    if (is_decision(answer)) for_this_run_.add_never(target);
    budget_.note_unwelcome(target, asked.destination.calls, now());
  }
  if (answer == Answer::always || answer == Answer::never) save(target, is_yes(answer));
}

// Once the file has the answer, only the file does, so that `allow --remove` ends it here too.
void HostPermits::save(const policy::HostRule& target, bool allows) {
  saved_.save(
      [target, allows](policy::Grants& grants) {
        allows ? grants.add(target) : grants.add_never(target);
      },
      [this, target, allows] {
        std::erase(allows ? for_this_run_.allow : for_this_run_.never, target);
        saved_.refresh();
        apply_grants();
      });
}

}  // namespace box::sandbox
