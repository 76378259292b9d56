#pragma once

#include <functional>
#include <string>

#include "audit/read/log_file.hpp"
#include "audit/read/record.hpp"

namespace box::audit {

// What `logs` was asked to find. Each criterion is a bit, so that a call and its result can meet
// them between them.
struct Filter {
  using Marks = unsigned;
  using NameTest = std::function<bool(const std::string&)>;
  enum : Marks { kTool = 1, kHost = 2, kEvent = 4, kTrouble = 8, kText = 16, kAll = 31 };

  // The criteria that the record meets, or that are not set. Time is apart.
  Marks marks_of(const Record& record) const;
  bool in_time(std::string_view time) const {
    return time >= since && (until.empty() || time < until);
  }
  // False only for a line that can't meet them all by itself; quicker than parsing it.
  bool may_pass(const LogFile& log) const;

  NameTest tool;
  NameTest host;
  Strings events;
  bool denied = false;
  bool errors = false;  // With `denied`, either will do.
  std::string text;     // In lower case.
  std::string since;    // As records spell a time.
  std::string until;
};

}  // namespace box::audit
