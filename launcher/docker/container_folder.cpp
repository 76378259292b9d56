#include "launcher/docker/container_folder.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "launcher/docker/init_volumes.hpp"
#include "launcher/docker/server_setup.hpp"
#include "launcher/init/protocol.hpp"
#include "launcher/init_program.hpp"

namespace box::launcher {

void fill_container_folder(const Spec& spec, const Placement& placement) {
  const Path& folder = placement.folder;
  if (folder.empty()) return;
  make_private_folder(folder);
  if (placement.needs_volume()) InitVolumes(spec, placement).stage(folder);
  if (!placement.mounts_from_folder) return;
  if (std::ranges::count(placement.mounts, Mount::Role::hiding, &Mount::role) > 0) {
    replace_file(folder / kHidingFile, "", 0);
    if (::mkdir((folder / kHidingFolder).c_str(), 0) != 0)
      fail_with_errno("make a mask in " + folder.string());
  }
  for (const auto& [name, text] : etc_files(spec, placement))
    replace_file(folder / name, text, 0444);
  if (placement.transport == Transport::direct) {
    replace_file(folder / Path(init::kProgram).filename(),
                 init_program(placement.engine.architecture), 0500);
  }
}

void open_to_other_users(const Path& folder) {
  using std::filesystem::perms;
  std::filesystem::permissions(folder, perms(0755));
  std::filesystem::permissions(folder / Path(init::kProgram).filename(), perms(0555));
  std::filesystem::permissions(folder / Path(init::kSocket).filename(), perms(0666));
}

}  // namespace box::launcher
