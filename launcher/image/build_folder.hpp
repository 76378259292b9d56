#pragma once

#include <string>

#include "base/os/files.hpp"

namespace box::launcher {

// Owns the empty folder in which one image is made. Only one process at a time has an image's
// folder, so the constructor waits its turn.
class BuildFolder {
 public:
  // `what` names the image for the user who has to wait.
  BuildFolder(const std::string& image, const std::string& what);

  const Path& path() const { return folder_.path(); }

 private:
  Fd turn_;  // This is released after the folder is removed.
  FolderRemover folder_;
};

}  // namespace box::launcher
