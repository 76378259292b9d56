#pragma once

#include <string>

#include "launcher/image/recipe_build.hpp"

namespace box::launcher {

struct BuildOptions {
  RecipeOptions recipe;
  std::string registry;
  std::string flake;
  bool flake_is_optional = false;  // From the settings, so other sources may follow it.
  bool push = false;
  bool only_if_missing = false;
};

// Gets the server's image from the first source that has it: a flake, a registry, its recipe. Shows
// progress on stderr, and waits its turn if another process is making the same image. Throws.
void make_image(const Engine& engine, const profiles::Server& server, const BuildOptions& options);

}  // namespace box::launcher
