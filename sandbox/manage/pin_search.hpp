#pragma once

#include <string>
#include <vector>

#include <map>
#include <optional>
#include <set>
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

// Goes through the changes that wait in any server's pins, and gives each of them once.
class PinChanges {
 public:
  struct Change {
    config::PinFile file;
    policy::Pins pins;
  };

  explicit PinChanges(std::function<void(const std::string&)> warn) : warn_(std::move(warn)) {}

  // Returns nothing if no change is left, though another may come later.
  std::optional<Change> next();

 private:
  std::function<void(const std::string&)> warn_;
  std::string fingerprint_;  // The pins had this when `unread_` was filled.
  std::vector<config::PinFile> unread_;
  std::map<std::string, policy::Offer> given_;  // The keys are the owners'.
  std::set<std::string> problems_;
};

// Accepts the changes that the user was shown, and none that came since.
void approve_pins(const config::PinFile& file, const policy::Offer& shown);

}  // namespace box::sandbox
