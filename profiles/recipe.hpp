#pragma once

#include <string>
#include <string_view>

#include "profiles/data.hpp"

namespace box::profiles {

// No registry answers for localhost/, so a missing image can't be taken for a stranger's.
inline constexpr std::string_view kImagePrefix = "localhost/mcp-box/";

// Says how to make a server's image: build the installer, run the install in that, and add what it
// left in /opt/server to the runtime.
struct Recipe {
  // `steps` are the server's own Dockerfile lines, and `files` what they and the install read.
  static Recipe of(const std::string& runtime, std::string_view steps, Files files);

  // Images are tagged with this, so a changed recipe is a missing image.
  std::string hash() const;
  // Each base has an installer of its own, since two builds may run at once.
  std::string installer_image(const std::string& base = "") const;

  std::string runtime;
  std::string installer_dockerfile;
  std::string dockerfile;  // This adds server.tar, which the install makes.
  Files files;             // These include frame.sh, which runs the install.
};

}  // namespace box::profiles
