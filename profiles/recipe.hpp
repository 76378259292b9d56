#pragma once

#include <string>
#include <string_view>

#include "profiles/data.hpp"

namespace box::profiles {

// No registry answers for localhost/, so a missing image can't be taken for a stranger's.
inline constexpr std::string_view kImagePrefix = "localhost/mcp-box/";

// Says how to make a server's image: build the runtime, run the install in a container of that, and
// add what it left in /opt/server.
struct Recipe {
  // `runtime` is "node" or "python", and `files` are what the steps and the install read.
  static Recipe of(const std::string& runtime, std::string_view steps, Files files);

  // Images are tagged with this, so a changed recipe is a missing image.
  std::string hash() const;
  // Returns the text of a file that has one line, such as "version".
  std::string setting(const std::string& name) const;

  std::string runtime;
  std::string steps;  // These are the server's own Dockerfile lines.
  Files files;        // These include frame.sh, which runs the install.
};

}  // namespace box::profiles
