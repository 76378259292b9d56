#pragma once

#include <optional>
#include <string>

#include "audit/record.hpp"

namespace box::audit {

// One line for a person. Its texts are not yet printable.
struct Row {
  enum class Tone { plain, quiet, failed, denied };

  std::string time;
  std::string sandbox;
  std::string what;
  std::string detail;
  std::string outcome;
  std::string remark;  // A duration, or the rule that denied.
  Tone tone = Tone::plain;

  bool nested = false;  // Under the call before it.

  // From a `result` or `egress_end`.
  void take_end(const Record& end);
};

// Nothing for an event that says nothing new, or is unknown.
std::optional<Row> row_of(const Record& record);

}  // namespace box::audit
