#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <unordered_map>
#include <vector>

#include "audit/view/row.hpp"

namespace box::audit {

// Turns records into rows: a call and its result are one, with its connections under it. A row
// waits for its end, within a bound; an end that comes after that gets a row of its own.
class Timeline {
 public:
  struct Style {
    bool verbose = false;
    bool every_event = false;
    bool keeps_records = false;
    bool starts_midway = false;  // So an end with no beginning is of something before our time.
  };

  explicit Timeline(Style style) : style_(style) {}

  // A row gets the marks of all its records.
  void add(const Record& record, unsigned marks = 0);
  void add_unfinished(const std::string& sandbox, const std::string& time, unsigned marks);

  // The rows, in order, that need wait no longer. One begun by `patience_end` does not wait.
  std::vector<Row> take(std::string_view patience_end);

  static constexpr std::string_view kWaitForAll{};
  static constexpr std::string_view kWaitForNone = "~";  // Sorts after any time.

 private:
  struct Entry {
    Row row;
    std::string key;  // By which later records find it.
    bool open = false;
  };
  using Position = std::list<Entry>::iterator;

  Position place_for(const Record& record, Row& row);

  Style style_;
  std::list<Entry> entries_;
  std::unordered_map<std::string, Position> by_key_;
};

}  // namespace box::audit
