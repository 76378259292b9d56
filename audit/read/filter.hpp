#pragma once

#include <functional>
#include <string>

#include "audit/read/log_file.hpp"
#include "audit/read/record.hpp"

namespace box::audit {

// Says what `logs` was asked to find. A record gets a mark for each criterion that it meets, so
// that a call and its result can meet them all together.
struct Filter {
  using Marks = unsigned;
  using NameTest = std::function<bool(const std::string&)>;
  enum : Marks { kTool = 1, kHost = 2, kEvent = 4, kTrouble = 8, kText = 16, kAll = 31 };

  // Returns the marks of the criteria that the record meets or that are not set. Time has no mark.
  Marks marks_of(const Record& record) const;
  bool in_time(std::string_view time) const {
    return time >= since && (until.empty() || time < until);
  }
  // Returns false only if the log's present line can't pass by itself. It is quicker than parsing.
  bool may_pass(const LogFile& log) const;

  NameTest tool;
  NameTest host;
  Strings events;
  bool denied = false;
  bool errors = false;  // If `denied` is set too, a record needs to be only one of the two.
  std::string text;     // This is in lower case.
  std::string since;    // These two are spelled as a record's time is.
  std::string until;
};

}  // namespace box::audit
