#pragma once

#include "audit/write/journal.hpp"
#include "policy/blocked.hpp"
#include "policy/network.hpp"

namespace box::proxy {

// A refusal has this rule if the user has said no to the host.
inline constexpr std::string_view kDeclinedRule = "network.declined";

// Says which hosts a box may reach. The user can change that while it runs.
class Permits {
 public:
  struct Ruling {
    bool allows() const { return !is_held && !refusal; }

    bool is_held = false;  // The user is being asked. The owner calls Gate::reconsider() later.
    std::optional<policy::Refusal> refusal;
  };

  // Says whether a host that is not allowed may lead to a new question.
  enum class Asking { may_begin, only_if_begun };

  virtual ~Permits() = default;
  // Takes in any change to the stored grants. The gate calls this before each new attempt.
  virtual void refresh() = 0;
  // Returns the same object each time. It holds the policy's rules, and the user's.
  virtual const policy::NetworkAccess& access() const = 0;
  // A destination with no port is a look-up of SRV or TXT records.
  virtual Ruling decide(const audit::Destination& destination, Asking asking) = 0;
};

}  // namespace box::proxy
