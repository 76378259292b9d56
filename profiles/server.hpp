#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/text/text.hpp"
#include "policy/policy.hpp"
#include "profiles/image_options.hpp"
#include "profiles/package_source.hpp"
#include "profiles/recipe.hpp"
#include "profiles/remote_url.hpp"

namespace box::profiles {

// Describes what SERVER on the command line stands for: its image, and what it needs in a box.
struct Server {
  enum class Kind { built_in, package, image, host };

  // A package's image depends on the user's settings, and on its folder if it is local, so this
  // reads those. Throws a UsageError.
  static Server named(std::string_view typed, const ImageOptions& options = {});

  // Returns the hash of its recipe, which is the same for any package, or "" if it has no recipe.
  std::string recipe_hash() const {
    return recipe ? std::string(cut(image.substr(image.rfind(':') + 1), '-').first) : "";
  }

  Kind kind = Kind::built_in;
  std::string typed;
  std::string identity;  // This is `typed` without a version.
  std::string name;      // This is the default for --name.
  std::string description;
  std::string image;
  policy::NetworkMode network = policy::NetworkMode::none;
  Strings utilities;                     // ARGS that begin with one of these are a plain command.
  std::optional<Strings> reading_tools;  // These tools are known to only read.
  bool takes_folders = false;            // With no ARGS, it is given the mounted folders.
  bool edits_files = false;              // `config` gives it --track.
  // It keeps its children out of its descriptors with PR_SET_DUMPABLE, and makes no file itself.
  bool undumpable = false;
  Strings gate_args;  // These are added to ARGS when it runs behind the gate.
  // These variables name a file in $HOME, for a server that would otherwise write beside its code.
  std::map<std::string, std::string> home_files;
  std::optional<Recipe> recipe;
  ImageOptions options;  // A package's base is here even if the user's settings chose it.
  PackageSource source;  // Only a package has this, and its image's tag covers it.
  std::optional<RemoteUrl> remote;  // If this is set, the server is the connector to that URL.
};

Strings built_in_names();

// Returns true if the image is ours, and was made by a recipe that this program no longer has.
bool is_superseded(std::string_view image);

// Returns true if an earlier release built this server from the recipe with this hash, and its
// locks still hold.
bool is_released_recipe(const Server& server, std::string_view hash);

}  // namespace box::profiles
