#include "launcher/image/build_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/text/digest.hpp"

namespace box::launcher {
namespace {

Path folder_for_image(const std::string& image) {
  return state_folder() / "builds" / sha256_hex(image).substr(0, 16);
}

Fd wait_for_turn(const Path& folder, const std::string& what) {
  make_private_folder(folder.parent_path());
  Fd lock = open_file(folder.string() + ".lock", O_RDWR | O_CREAT);
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    say(fmt::format("another mcp-box is making {}; waiting for it", what));
    if (::flock(lock.get(), LOCK_EX) != 0) fail_with_errno("lock " + folder.string());
  }
  return lock;
}

}  // namespace

BuildFolder::BuildFolder(const std::string& image, const std::string& what)
    : turn_(wait_for_turn(folder_for_image(image), what)), folder_(folder_for_image(image)) {
  std::filesystem::remove_all(path());
  make_private_folder(path());
}

}  // namespace box::launcher
