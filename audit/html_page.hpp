#pragma once

#include <string>
#include <vector>

#include "audit/row.hpp"
#include "audit/summary.hpp"

namespace box::audit {

// One self-contained page. What was logged is only ever data in it, which its script shows as text.
class HtmlPage {
 public:
  void add(const Row& row);
  std::string finish(const std::vector<Summary::Table>& tables) const;

 private:
  std::string rows_;
};

}  // namespace box::audit
