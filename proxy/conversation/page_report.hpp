#pragma once

#include <set>
#include <string>

#include "base/json/object.hpp"
#include "policy/pins.hpp"

namespace box::proxy {

// Collects what was found on one page of a list. The log and the user each get a bounded amount.
struct PageReport {
  // Returns the fields of the `tools` record.
  json::Object describe() const;
  // Returns what the user is told. `fix` is the command that shows a difference.
  Strings warnings(std::string_view fix) const;

  policy::Kind kind = policy::Kind::tool;
  bool blocks = false;  // What differs is kept from the client.
  Strings definitions;
  Strings names;
  Strings read_only;
  std::set<std::string> changed;
  std::set<std::string> added;
  policy::Definitions invisible;
  Strings with_secrets;
  std::string unchecked;  // This says why some of the page could not be compared with its pins.
};

}  // namespace box::proxy
