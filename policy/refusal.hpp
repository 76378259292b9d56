#pragma once

#include <string>

namespace box::policy {

struct Refusal {
  std::string rule;    // Short and stable, for filters.
  std::string reason;  // One sentence, for the model and the user.
};

}  // namespace box::policy
