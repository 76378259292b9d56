#pragma once

#include <list>
#include <string>

#include "audit/read/log_file.hpp"
#include "audit/read/record.hpp"

namespace box::audit {

// Merges logs by time. It shows all that can be read of a damaged one, and warns.
class Reader {
 public:
  // Receives what a Reader finds, in the order of time.
  class Listener {
   public:
    virtual ~Listener() = default;
    // Returns false to have the log's present line skipped without parsing.
    virtual bool wants(const LogFile& /*log*/) { return true; }
    virtual void record(const Record& record) = 0;
    // The log has ended with no `stop`, as when mcp-box was killed. `time` is that of its last
    // record.
    virtual void unfinished(const std::string& sandbox, const std::string& time) = 0;
    virtual void warn(const std::string& text) = 0;
  };

  explicit Reader(Listener& listener) : listener_(listener) {}

  void add(const std::string& path, uint64_t last_bytes = LogFile::kWhole);

  // Gives the listener each record that was written since the last call.
  void read();

  // Returns true if any of the logs may still grow.
  bool has_live_logs() const { return !sources_.empty(); }

 private:
  // Holds one log, and the damage that was found in it so far.
  struct Source {
    LogFile file;
    bool live = false;
    bool stopped = false;

    bool out_of_order = false;
    uint64_t damaged = 0;
    uint64_t first_damaged = 0;
  };

  bool advance(Source& source);

  void deliver(Source& source);
  void report(Source& source);

  Listener& listener_;
  std::list<Source> sources_;
  Record record_;
};

}  // namespace box::audit
