#pragma once

#include <string>

#include "launcher/placement.hpp"
#include "profiles/data.hpp"

namespace box::launcher {

// Each of our volumes has a name that starts with this.
inline constexpr std::string_view kVolumePrefix = "mcp-box-init-";
// In a container's folder, these two hold the files for its volumes.
inline constexpr const char* kMainStaging = "main";
inline constexpr const char* kEtcStaging = "etc";

// Says what the engine holds for a container that can mount no file of ours. The main volume has
// the init, and is mounted at init::kFolder. An engine can't mount one file of a volume, so a
// second volume covers /etc, with the image's files and ours.
class InitVolumes {
 public:
  InitVolumes(const Spec& spec, const Placement& placement);

  // The names are made from a hash of all that the volumes hold. The second is empty if the
  // container gets no such volume.
  const std::string& main_name() const { return name_; }
  std::string etc_name() const { return etc_.empty() ? "" : name_ + "-etc"; }
  // Returns the init's path in the box. No image can have a program of its own there, even by way
  // of a link, since the name depends on the image's id.
  std::string program() const;

  // Writes our files into the container's folder, from which the guardian fills the volumes.
  void stage(const Path& folder) const;

 private:
  std::string_view init_;
  profiles::Files etc_;  // A name that ends in a slash is a folder's.
  std::string name_;
};

}  // namespace box::launcher
