#pragma once

#include <optional>
#include <string>

#include "audit/read/record.hpp"

namespace box::audit {

// Holds one line of `mcp-box logs`. Its texts have not been made printable yet.
struct Row {
  enum class Tone { plain, quiet, failed, denied };

  // Fills in the outcome from a `result`, `late_reply` or `egress_end` record.
  void take_end(const Record& end);

  std::string what;
  std::string detail;
  std::string outcome;
  std::string remark;  // This is a duration, or the rule that denied.
  Tone tone = Tone::plain;
  std::string time;
  std::string sandbox;
  std::string event;    // This is the event of its first record.
  std::string result;   // This is the text of a call's result, if the log kept that.
  Strings more;         // These lines are shown under it.
  Strings records;      // It was made from these. They are kept only if the style asks for that.
  unsigned marks = 0;   // These are the Filter::Marks of its records.
  bool nested = false;  // It is a connection, a request or a file of the call before it.
};

// Returns the record's row. An event that is unknown or says nothing new gets none, unless
// `every_event` is set.
std::optional<Row> row_of(const Record& record, bool every_event);

// Returns a row for each file of a `changes` record, up to `most`, and one that counts the rest.
std::vector<Row> rows_of_changes(const Record& record, size_t most);

// Returns a line for each member that a row shortens or leaves out.
Strings whole_details(const Record& record);

}  // namespace box::audit
