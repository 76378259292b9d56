#pragma once

#include <string>
#include <string_view>

#include "base/os/files.hpp"
#include "base/text/text.hpp"

namespace box::audit {

// The folder of logs, one for each sandbox.
class Store {
 public:
  explicit Store(const Path& state) : folder_(state / "audit") {}

  const Path& folder() const { return folder_; }
  Path path_of(std::string_view id) const;
  bool is_live(std::string_view id) const { return is_locked(path_of(id)); }
  Strings ids() const;
  // Returns the ids of the runs that have this name, newest first.
  Strings runs_named(std::string_view name) const;

  // The id meant by an id, a name (its newest run) or a unique prefix. Else throws a UsageError.
  std::string resolve(std::string_view typed) const;

 private:
  Path folder_;
};

std::string new_sandbox_id(std::string_view name);
std::string_view name_in_id(std::string_view id);

}  // namespace box::audit
