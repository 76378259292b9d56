#pragma once

#include <functional>
#include <list>

#include "audit/write/journal.hpp"
#include "base/loop/loop.hpp"
#include "config/grant_file.hpp"

namespace box::sandbox {

// Keeps a running sandbox in step with its grant file, and records each grant that comes or goes.
class SavedGrants {
 public:
  using Warn = std::function<void(const std::string&)>;

  SavedGrants(Loop& loop, config::Owner owner, audit::Journal& journal, Warn warn)
      : loop_(loop), file_(std::move(owner)), journal_(journal), warn_(std::move(warn)) {}

  const policy::Grants& grants() const { return grants_; }
  // Reads the file if it has changed, and returns true if the grants have. A damaged file has none.
  bool refresh();
  // Changes the file, off the loop. Once that has worked, `on_saved` is called.
  void save(const std::function<void(policy::Grants&)>& change, const Callback& on_saved);

 private:
  void record(const std::vector<policy::HostRule>& rules,
              const std::vector<policy::HostRule>& except, std::string_view change);

  Loop& loop_;
  config::GrantFile file_;
  audit::Journal& journal_;
  Warn warn_;
  std::string fingerprint_;
  policy::Grants grants_;
  std::list<std::optional<Job>> writes_;
};

}  // namespace box::sandbox
