#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "policy/policy.hpp"
#include "profiles/data.hpp"

namespace box::profiles {

// What SERVER on the command line stands for.
struct Server {
  enum class Kind { built_in, image };

  // Throws a UsageError if it is none.
  static Server named(std::string_view typed);

  Kind kind = Kind::built_in;
  std::string typed;
  std::string identity;  // The same without its version.
  std::string name;      // The default for --name.
  std::string description;
  std::string image;
  policy::Network network = policy::Network::none;
  Words utilities;
  // The build context. The image's tag is its hash, so a changed recipe is a missing image.
  Files recipe;
};

Words built_in_names();

}  // namespace box::profiles
