#pragma once

#include "clients/files/client_entry.hpp"
#include "clients/wrap/client_variables.hpp"
#include "sandbox/plan/plan.hpp"

namespace box::clients {

// Says how the client would start a boxed entry, as far as that is known here.
struct EntryStart {
  config::Invocation run;  // The client's variables are filled in.
  Path folder;             // `run` starts here. This is empty if only the client knows.
  Variables env;           // `run` itself reads these: secrets, and a package's registry.
  Strings invented;        // Only the client has the values of these, so they are made up.
};

// Returns how the client would start `run`, as it is written in an entry with this `env`. Mounts
// whose source only the client knows are left out.
EntryStart start_of(const config::Invocation& run, const Variables& env, const Path& folder,
                    const ClientVariables& client);

// Gives this process the folder and variables of an entry's start, for as long as it lives.
class StartScope {
 public:
  // Throws a UsageError if the folder can't be entered.
  explicit StartScope(const EntryStart& start);
  StartScope(const StartScope&) = delete;
  StartScope& operator=(const StartScope&) = delete;
  ~StartScope();

 private:
  Path old_folder_;
  std::map<std::string, std::optional<std::string>> old_variables_;
};

// Returns the plan that `run` would make. Throws a UsageError if it would refuse the entry.
sandbox::Plan plan_of(EntryStart start);

}  // namespace box::clients
