#pragma once

#include <functional>
#include <list>
#include <string>

#include "audit/log_file.hpp"
#include "audit/record.hpp"

namespace box::audit {

// Merges logs by time. It shows all that can be read of a damaged one, and warns.
class Reader {
 public:
  explicit Reader(std::function<void(const std::string&)> warn) : warn_(std::move(warn)) {}

  void add(const Path& path);

  // Visits each record written since the last call.
  void read(const std::function<void(const Record&)>& visit);

  // Whether a log is left that may still grow.
  bool has_live_logs() const { return !sources_.empty(); }

 private:
  struct Source {
    LogFile file;
    bool live = false;
    uint64_t damaged = 0;
    uint64_t first_damaged = 0;
  };

  void report(Source& source);

  std::function<void(const std::string&)> warn_;
  std::list<Source> sources_;
  Record record_;
};

}  // namespace box::audit
