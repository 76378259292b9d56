#pragma once

#include <map>
#include <optional>

#include "base/text/text.hpp"

namespace box::profiles {

// What a well-known server needs in a box; see known/servers.yaml.
struct Known {
  // Nothing if it is not there. `identity` is its SERVER with no version.
  static std::optional<Known> about(const std::string& identity);

  Strings options;
  Strings args;
  std::map<std::string, std::string> home_files;
  std::string note;
  std::string unfit;
};

}  // namespace box::profiles
