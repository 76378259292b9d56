#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/os/fd.hpp"

namespace box {

// Has the system note which entries of some folders are made, written, moved or removed. It misses
// a write through a memory map, or through a hard link in a folder that it does not watch. Only
// Linux has it; elsewhere no folder can be watched.
class EditWatch {
 public:
  struct Edit {
    int folder = 0;    // add() returned this number.
    std::string name;  // This is empty if the folder is gone, and its number with it.
  };

  EditWatch();

  // Takes an open folder. Returns nothing if the system has no room for it, or can't see all of its
  // edits, as on a network disk.
  std::optional<int> add(int folder);
  // Returns the edits since the last call, or nothing if some were lost. It does not block.
  std::optional<std::vector<Edit>> take();

 private:
  Fd events_;
};

}  // namespace box
