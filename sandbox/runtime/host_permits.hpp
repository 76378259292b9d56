#pragma once

#include "base/loop/alarm.hpp"
#include "proxy/conversation/questions.hpp"
#include "proxy/gate/permits.hpp"
#include "sandbox/plan/plan.hpp"
#include "sandbox/runtime/question_budget.hpp"
#include "sandbox/runtime/saved_grants.hpp"

namespace box::sandbox {

// Decides which hosts a sandbox may reach, from its policy, its stored grants and the user's
// answers in this run. Under `-n ask` it asks about any other.
class HostPermits final : public proxy::Permits {
 public:
  static constexpr size_t kMostWaiting = 5;

  struct Setup {
    const Plan& plan;
    audit::Journal& journal;
    const Masker& masker;
    proxy::Questions& questions;
    SavedGrants::Warn warn;
    Callback on_change;  // This must not use the permits before it returns.
  };

  // Says what the client can do just now. A plain command has no client.
  struct Client {
    std::function<bool()> can_ask = [] { return false; };
    std::function<std::string()> newest_tool = [] { return ""; };
  };

  HostPermits(Loop& loop, Setup setup);

  void set_client(Client client) { client_ = std::move(client); }
  // Acts on the questions that have been answered, or that a new grant has made needless.
  void take_answers();
  // Ends the open questions, as the container that caused them is gone.
  void withdraw_questions();

  void refresh() override;
  const policy::NetworkAccess& access() const override { return access_; }
  Ruling decide(const audit::Destination& destination, Asking asking) override;

 private:
  struct Asked {
    policy::HostRule target() const { return {destination.host, destination.port}; }

    uint64_t number = 0;
    audit::Destination destination;
    Instant deadline;
  };

  const char* try_to_ask(const audit::Destination& destination, Asking asking);
  void settle(const Asked& asked, proxy::Answer answer, bool from_terminal);
  void save(const policy::HostRule& target, bool allows);
  void apply_grants();
  void expire();

  Setup setup_;
  Client client_;
  policy::NetworkAccess access_;
  SavedGrants saved_;
  policy::Grants for_this_run_;
  QuestionBudget budget_;
  std::vector<Asked> asked_;
  Alarm deadline_;
};

}  // namespace box::sandbox
