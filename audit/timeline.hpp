#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "audit/row.hpp"

namespace box::audit {

// Turns records into rows, with each call and its result as one. A row waits for its result, within
// a bound; a result that comes after that gets a row of its own.
class Timeline {
 public:
  void add(const Record& record);

  void add_unfinished(const std::string& sandbox, const std::string& time);

  // The rows, in order, that need wait no longer. A call made by `patience_end` does not wait.
  std::vector<Row> take(std::string_view patience_end);

  static constexpr std::string_view kWaitForAll{};
  static constexpr std::string_view kWaitForNone = "~";  // Sorts after any time.

 private:
  struct Entry {
    Row row;
    std::string open_key;  // Empty once it has its result.
  };

  std::deque<Entry> entries_;
  std::unordered_map<std::string, Entry*> open_;
};

}  // namespace box::audit
