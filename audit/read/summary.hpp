#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "audit/read/record.hpp"

namespace box::audit {

// Adds up records by tool, file, host and rule, for `logs --summary` and the HTML page.
class Summary {
 public:
  struct Table {
    std::string kind;  // This names the table in --json.
    std::string title;
    Strings columns;
    size_t text_columns = 2;  // Each column after these holds a number, or is empty.
    std::vector<Strings> rows;
  };

  // Runs are put together if they have the same server, or else the same name.
  enum class Grouping { server, name };

  explicit Summary(Grouping grouping = Grouping::server) : grouping_(grouping) {}

  // Takes every record, so that it learns each sandbox's server, but adds only the `counted` ones
  // to the totals. A call and its result both count if either does.
  void add(const Record& record, bool counted);
  std::vector<Table> tables();

 private:
  struct Tool {
    uint64_t calls = 0;
    uint64_t errors = 0;
    uint64_t denials = 0;
    std::vector<float> milliseconds;
    std::vector<uint32_t> bytes;
    uint64_t all_bytes = 0;
  };
  struct Host {
    uint64_t connections = 0;
    uint64_t denials = 0;
    uint64_t sent = 0;
    uint64_t received = 0;
  };
  // This counts how often each path was added, changed and deleted.
  using Files = std::map<std::string, std::array<uint64_t, 3>>;
  using Key = std::pair<std::string, std::string>;  // This is a server, and its tool, host or rule.

  void count(const Record& record, const std::string& server);
  void count_result(const Record& result, const std::string& server, bool counted);
  void count_changes(const Record& changes, const std::string& server, bool counted);

  Grouping grouping_;
  std::map<std::string, std::string> servers_;  // This maps each sandbox to its server or name.
  // This maps a sandbox and a call's `seq` to the tool or method, and to whether the call was
  // counted.
  std::map<Key, std::pair<std::string, bool>> open_calls_;
  // This is the same for the last calls that got no reply, as their changes are recorded later.
  std::map<Key, std::pair<std::string, bool>> unanswered_calls_;
  std::map<Key, Tool> tools_;
  std::map<Key, Files> files_;
  std::map<Key, Files> files_of_open_calls_;  // These count if their call's result does.
  std::map<Key, Host> hosts_;
  std::map<Key, uint64_t> rules_;
  std::set<Key> offered_;
  std::set<Key> used_;
};

}  // namespace box::audit
