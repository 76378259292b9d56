#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <unordered_map>
#include <vector>

#include "audit/view/row.hpp"

namespace box::audit {

// Turns records into rows: a call and its result are one, with its connections and files under it.
// A row waits for its end, within a bound; an end that comes after that gets a row of its own.
class Timeline {
 public:
  struct Style {
    bool verbose = false;
    bool every_event = false;
    bool keeps_records = false;  // Each row holds the lines that it was made from.
    bool starts_midway =
        false;  // Earlier records were skipped, so an end with no beginning is too.
  };

  explicit Timeline(Style style) : style_(style) {}

  // A row gets the marks of all its records.
  void add(const Record& record, unsigned marks = 0);
  // Marks the sandbox's open rows as lost, and adds a row which says that mcp-box was killed.
  void add_unfinished(const std::string& sandbox, const std::string& time, unsigned marks);

  // Removes and returns the rows before the first one that still waits for its end. A row that
  // began by the time `cutoff` waits no longer.
  std::vector<Row> take(std::string_view cutoff);

  static constexpr std::string_view kWaitForAll{};
  static constexpr std::string_view kWaitForNone = "~";  // This sorts after any time.

 private:
  struct Entry {
    Row row;
    std::string key;  // Later records find the row by this.
    bool open = false;
  };
  using Position = std::list<Entry>::iterator;

  Position place_for(const Record& record, Row& row);
  void show_result(Row& row) const;
  void add_changes(const Record& record, unsigned marks);

  Style style_;
  std::list<Entry> entries_;
  std::unordered_map<std::string, Position> by_key_;
};

}  // namespace box::audit
