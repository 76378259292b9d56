#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/text/text.hpp"
#include "policy/policy.hpp"
#include "profiles/package_source.hpp"
#include "profiles/recipe.hpp"

namespace box::profiles {

// Describes what SERVER on the command line stands for: its image, and what it needs in a box.
struct Server {
  enum class Kind { built_in, package, image, host };

  // `bin` chooses among a package's programs, and `base` replaces the base that it would have. A
  // package's image depends on the user's settings, which this reads. Throws a UsageError.
  static Server named(std::string_view typed, const std::string& bin = "",
                      const std::string& base = "");

  // Returns the hash of its recipe, which is the same for any package, or "" if it has no recipe.
  std::string recipe_hash() const {
    return recipe ? std::string(cut(image.substr(image.rfind(':') + 1), '-').first) : "";
  }

  Kind kind = Kind::built_in;
  std::string typed;
  std::string identity;  // This is `typed` without a version.
  std::string bin;
  std::string name;  // This is the default for --name.
  std::string description;
  std::string image;
  policy::NetworkMode network = policy::NetworkMode::none;
  Strings utilities;                     // ARGS that begin with one of these are a plain command.
  std::optional<Strings> reading_tools;  // These tools are known to only read.
  bool takes_folders = false;            // With no ARGS, it is given the mounted folders.
  // It keeps its children out of its descriptors with PR_SET_DUMPABLE, and makes no file itself.
  bool undumpable = false;
  Strings gate_args;  // These are added to ARGS when it runs behind the gate.
  // These variables name a file in $HOME, for a server that would otherwise write beside its code.
  std::map<std::string, std::string> home_files;
  std::optional<Recipe> recipe;
  // Only a package has these two, and its image's tag covers them. An empty base is the default.
  std::string base;
  PackageSource source;
};

Strings built_in_names();

// Returns true if the image is ours, and was made by a recipe that this program no longer has.
bool is_superseded(std::string_view image);

}  // namespace box::profiles
