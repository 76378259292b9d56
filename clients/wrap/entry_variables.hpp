#pragma once

#include <string>

#include "clients/files/client_entry.hpp"
#include "clients/wrap/client_variables.hpp"
#include "clients/wrap/entry_hosts.hpp"
#include "config/options.hpp"

namespace box::clients {

// Passes an entry's variables into its box, and moves its secrets from the command line into `env`.
class EntryVariables {
 public:
  // `name` is the sandbox's, and `env` is the entry's. `client` must outlive this object.
  EntryVariables(const std::string& name, Variables env, const ClientVariables& client);

  // Passes on a variable of `env`, or else of the client's own environment.
  void pass(const std::string& name);
  // Gives a variable this value.
  void set(const std::string& name, const std::string& value);
  // Does the same for a value that is known to be no secret.
  void set_plain(const std::string& name, const std::string& value);
  // Passes the variables in a file of `docker run --env-file`. Its values stay there. `typed` is
  // how the entry names the file, and `real` is where it is.
  void pass_file(const std::string& typed, const Path& real);
  // Returns the arguments with {secret:KEY} in place of each secret.
  Strings without_secrets(const Strings& args);
  // Moves a value that is known to be a secret into `env`, under a name that is made from `label`.
  // Returns its {secret:KEY}.
  std::string as_secret(const std::string& label, const std::string& value);
  // Passes on a variable as a secret, whatever it looks like.
  void pass_secret(const std::string& name, bool is_optional);
  // Returns true if the client would fill in something that looks secret.
  bool fills_in_secret(const std::string& value) const;

  const config::Options& options() const { return options_; }
  // Returns the entry's `env`, with the secrets that were moved there, and without the variables
  // that would steer the host.
  const Variables& env() const { return env_; }
  // Returns each variable that the box gets, with its value as it was written.
  const NamedValues& values() const { return values_; }
  const Strings& notes() const { return notes_; }

 private:
  void declare_secret(const std::string& typed, const std::string& value);
  std::string store(const std::string& wanted_name, const std::string& value);
  std::string without_secret(const std::string& flag, const std::string& value);

  std::string prefix_;  // The names of new variables start with this.
  Variables env_;
  Variables moved_;  // These were in `env`, and would steer the host.
  const ClientVariables& client_;
  config::Options options_;
  NamedValues values_;
  Strings secrets_;
  Strings notes_;
};

// Returns true if a variable of this name would hold a secret, whatever its value is.
bool names_secret(const std::string& name);

}  // namespace box::clients
