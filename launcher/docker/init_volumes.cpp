#include "launcher/docker/init_volumes.hpp"

#include <fmt/format.h>

#include "base/os/paths.hpp"
#include "base/text/digest.hpp"
#include "launcher/docker/run_command.hpp"
#include "launcher/docker/server_setup.hpp"
#include "launcher/init/protocol.hpp"
#include "launcher/init_program.hpp"

namespace box::launcher {
namespace {

// The engine can't make a mount point in a read-only volume. Returns no files if a mount of the
// user's covers /etc itself.
profiles::Files files_over_etc(const Spec& spec, const Placement& placement) {
  Strings targets = placement.writable;
  targets.push_back(spec.home);
  for (const std::string& volume : placement.image.volumes) targets.push_back(tidy(volume));
  for (std::string& folder : targets) folder += "/";
  for (const Mount& mount : placement.mounts)
    targets.push_back(mount.target + (is_regular_file(status_of(mount.source)) ? "" : "/"));
  if (has(targets, "/etc/")) return {};
  append(targets, {"/etc/hosts", "/etc/hostname", "/etc/resolv.conf"});
  profiles::Files files = etc_files(spec, placement);
  for (const std::string& target : targets) {
    if (target.starts_with("/etc/")) files.try_emplace(target.substr(5));
  }
  return files;
}

// The engine copies modes too, and the box's user need not be the files' owner.
void make_readable_folder(const Path& folder) {
  if (is_directory(status_of(folder))) return;
  make_readable_folder(folder.parent_path());
  make_private_folder(folder);
  std::filesystem::permissions(folder, std::filesystem::perms(0755));
}

void write_files(const Path& folder, const profiles::Files& files) {
  make_readable_folder(folder);
  for (const auto& [name, text] : files) {
    make_readable_folder((folder / name).parent_path());
    if (!name.ends_with('/')) replace_file(folder / name, text, 0444);
  }
}

}  // namespace

InitVolumes::InitVolumes(const Spec& spec, const Placement& placement)
    : init_(init_program(placement.engine.architecture)) {
  if (placement.transport == Transport::shared) etc_ = files_over_etc(spec, placement);
  Strings parts{owner_label(), placement.engine.id, placement.image.id, sha256_hex(init_),
                join(placement.writable, "\n")};
  for (const auto& [name, text] : etc_) append(parts, {name, sha256_hex(text)});
  name_ = std::string(kVolumePrefix) + sha256_hex(join(parts, "\n\n")).substr(0, 32);
}

std::string InitVolumes::program() const {
  return fmt::format("{}/init-{}", init::kFolder, name_.substr(kVolumePrefix.size()));
}

void InitVolumes::stage(const Path& folder) const {
  make_readable_folder(folder / kMainStaging);
  replace_file(folder / kMainStaging / Path(program()).filename(), init_, 0555);
  write_files(folder / kEtcStaging, etc_);
}

}  // namespace box::launcher
