#pragma once

#include <string>

#include "base/os/files.hpp"
#include "base/text/text.hpp"

// A server on the host inherits the client's tokens and reads the home folder. In a box it can't.
namespace box::clients {

// Lists what a server has probably relied on.
struct LostLogins {
  // `names` are what the server and its variables are called, and `scripts` are its own files. The
  // variables in `passed` reach the box.
  static LostLogins find(const Strings& names, const std::vector<Path>& scripts,
                         const Strings& passed);

  // Returns a sentence for each loss, with the option that mends it. Nothing can be mounted into
  // the home that --data gives, so with `has_data` a mount is offered in its place.
  Strings notes(bool has_data) const;

  Strings variables;
  Strings home_paths;  // These start at the home folder.
};

// Returns the names of this process's variables that seem to hold a token.
Strings tokens_in_environment();

}  // namespace box::clients
