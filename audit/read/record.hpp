#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "base/json/scanner.hpp"

namespace box::audit {

// Gives access to the members of one line of a log. The line must outlive their use.
class Record : private json::Visitor {
 public:
  Record() : scanner_(0) {}

  // Returns false if the line is not a record.
  bool read(json::Padded line);

  std::string_view line() const { return line_; }
  json::View operator[](std::string_view key) const;
  bool is(std::string_view event) const { return event_.equals(event); }

  // Returns true for a call, a connection or a run that failed.
  bool is_failure() const;

 private:
  void member(std::string_view key, json::View value) override;

  json::Scanner scanner_;
  std::string_view line_;
  json::View event_;
  std::vector<std::pair<std::string_view, json::View>> members_;
};

}  // namespace box::audit
