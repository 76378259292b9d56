#pragma once

#include <string>
#include <vector>

#include "config/invocation.hpp"
#include "config/pin_file.hpp"

namespace box::sandbox {

// Finds the pin files that `mcp-box approve` goes through for one server.
struct PinSearch {
  // Finds the server's pins, narrowed by any project file, name and workspace that are given.
  // Throws a UsageError if the project has a lock, since its pins are then not used.
  explicit PinSearch(const config::Invocation& given);

  std::string server;  // This has no version.
  std::vector<config::PinFile> files;
  Strings problems;  // There is one for each pin file that can't be read.
};

// Accepts the changes that the user was shown, and none that came since.
void approve_pins(const config::PinFile& file, const policy::Offer& shown);

}  // namespace box::sandbox
