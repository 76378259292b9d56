#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/text/text.hpp"
#include "policy/policy.hpp"
#include "profiles/package_source.hpp"
#include "profiles/recipe.hpp"

namespace box::profiles {

// What SERVER on the command line stands for.
struct Server {
  enum class Kind { built_in, package, image };

  // `bin` chooses among a package's programs, and `base` replaces the base that it would have. A
  // package's image depends on the user's settings, which this reads. Throws a UsageError.
  static Server named(std::string_view typed, const std::string& bin = "",
                      const std::string& base = "");

  // That of its recipe, whatever package that installs; empty if it has none.
  std::string recipe_hash() const {
    return recipe ? std::string(cut(image.substr(image.rfind(':') + 1), '-').first) : "";
  }

  Kind kind = Kind::built_in;
  std::string typed;
  std::string identity;  // The same without its version.
  std::string bin;
  std::string name;  // The default for --name.
  std::string description;
  std::string image;
  policy::Network network = policy::Network::none;
  Strings utilities;
  std::optional<Strings> reading_tools;
  bool takes_folders = false;
  // It keeps its children out of its descriptors with PR_SET_DUMPABLE, and makes no file itself.
  bool undumpable = false;
  Strings gate_args;  // Added when it runs behind the gate.
  // Variables that name a file in $HOME, for a server that would write beside its code.
  std::map<std::string, std::string> home_files;
  std::optional<Recipe> recipe;
  // Only a package has these two, and its image's tag covers them. An empty base is the default.
  std::string base;
  PackageSource source;
};

Strings built_in_names();

// Whether one of our images was made by a recipe that this program no longer has.
bool is_superseded(std::string_view image);

}  // namespace box::profiles
