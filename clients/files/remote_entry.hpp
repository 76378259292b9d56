#pragma once

#include <string>
#include <utility>
#include <vector>

#include "clients/files/client_file.hpp"

namespace box::clients {

// Describes how an entry reaches a remote server, whichever client's keys it is written with.
struct RemoteEntry {
  // The result's `url` is empty if the map has none.
  static RemoteEntry read(const Value& map);

  bool operator==(const RemoteEntry&) const = default;

  std::string url;
  // A header that the client fills from a variable has {secret:NAME}, and is in one of the lists.
  std::vector<std::pair<std::string, std::string>> headers;
  Strings needed_variables;
  Strings optional_variables;
  Strings connector_args;
  std::string problem;  // If this is set, it names a setting that `run` has no equal for.
};

// Holds a member of an entry as it was written before the entry became a command.
struct ReplacedMember {
  std::string key;
  std::string serialized;  // This is "" if there was no such member.
  std::string after;       // This is the key of the member before it.
};

// Puts a `command` with the value `command` in place of the entry's URL, headers and login
// settings, and has the client pass the `forwarded` variables on. Throws as ClientFile does.
std::vector<ReplacedMember> replace_url_with_command(ClientFile& file, const Strings& key_path,
                                                     const std::string& command,
                                                     const Strings& forwarded);
// Takes that back.
void replace_command_with_url(ClientFile& file, const Strings& key_path,
                              const std::vector<ReplacedMember>& members);

}  // namespace box::clients
