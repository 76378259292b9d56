#pragma once

#include <string>

namespace box::policy {

// Says why the policy refuses a call or a connection.
struct Refusal {
  std::string rule;    // This is short and stable, so that logs can be filtered by it.
  std::string reason;  // This is one sentence, for the model and the user.
};

}  // namespace box::policy
