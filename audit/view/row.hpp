#pragma once

#include <optional>
#include <string>

#include "audit/read/record.hpp"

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

  Strings more;         // Lines to show under it.
  Strings records;      // Those that it was made from, if asked for.
  unsigned marks = 0;   // See Filter.
  bool nested = false;  // Under the call before it.

  // From a `result` or `egress_end`.
  void take_end(const Record& end);
};

// Nothing for an event that says nothing new, or is unknown.
std::optional<Row> row_of(const Record& record);
// For any event.
Row plain_row_of(const Record& record);
// What a row shortens or leaves out.
Strings whole_details(const Record& record);

}  // namespace box::audit
