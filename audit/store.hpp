#pragma once

#include <string>
#include <string_view>

#include "base/os/files.hpp"
#include "base/text/text.hpp"

namespace box::audit {

// Finds logs in the state folder, which has one for each sandbox.
class Store {
 public:
  explicit Store(const Path& state) : folder_(state / "audit") {}

  const Path& folder() const { return folder_; }
  Path path_of(std::string_view id) const;
  // Returns true while the log's writer holds its lock.
  bool is_live(std::string_view id) const { return is_locked(path_of(id)); }
  // Returns the ids, sorted. Throws a Failure if the folder can't be read.
  Strings ids() const;
  // Returns the ids of the runs that have this name, newest first.
  Strings runs_named(std::string_view name) const;

  // Returns the id that is meant by an id, a name (its newest run) or a unique prefix. Throws a
  // UsageError if there is none.
  std::string resolve(std::string_view typed) const;

 private:
  Path folder_;
};

// An id is the sandbox's name, a dash and eight random hex digits.
std::string new_sandbox_id(std::string_view name);
std::string_view name_in_id(std::string_view id);

}  // namespace box::audit
