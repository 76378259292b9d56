#include "launcher/docker/volume_store.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "launcher/docker/diagnosis.hpp"
#include "launcher/docker/image_copy.hpp"
#include "launcher/docker/init_volumes.hpp"
#include "launcher/docker/run_command.hpp"
#include "launcher/init/protocol.hpp"

namespace box::launcher {
namespace {

// This folder is locked while the volume is filled. A file in it says that this was finished.
Path record_of(const std::string& volume) {
  return state_folder() / "engines" / volume;
}

// Some versions of Podman list what matches any one filter, so each is asked on its own.
Strings volumes_with(const Engine& engine, const std::string& filter) {
  Strings names = split(engine.ask({"volume", "ls", "--quiet", "--filter", filter}), '\n');
  std::erase_if(names, [](const std::string& name) { return !name.starts_with(kVolumePrefix); });
  return names;
}

// Podman hangs if it copies from a container into that same one, so this goes by way of a file.
void copy_images_etc(const Engine& engine, const Preparation& needs, const std::string& target) {
  const Path archive = needs.folder / "etc.tar";
  const Captured saved = save_folder(engine.program(), needs.container, "/etc/.", archive);
  if (says_path_is_missing(saved)) return;
  output_of(saved);
  if (run_to_end(engine.command({"cp", "-", target}),
                 {open_file(archive, O_RDONLY).get(), Child::kNothing, STDERR_FILENO}) != 0)
    throw Failure("the engine did not take the image's /etc");
}

// A volume can be filled only through a container, which need not run.
void copy_into_volumes(const Engine& engine, const Preparation& needs) {
  // Docker copies the image's /etc into a new volume by itself, and refuses to `cp` its links.
  // Podman would do that only at a start.
  const std::string etc = needs.is_podman ? "/.mcp-box-etc" : "/etc";
  const std::string in_container = needs.container + ":";
  Strings create{"create", "--pull", "never", "--name", needs.container, "--label", owner_label()};
  append(create, {"--network", "none", "--user", "0:0", "--volume",
                  fmt::format("{}:{}:nocopy", needs.main_volume, init::kFolder)});
  if (!needs.etc_volume.empty())
    append(create, {"--volume", needs.etc_volume + ":" + etc + (needs.is_podman ? ":nocopy" : "")});
  append(create, {needs.image, "never-started"});
  engine.ask(create);
  engine.ask({"cp", needs.folder / kMainStaging / ".", in_container + init::kFolder});
  if (needs.etc_volume.empty()) return;
  if (needs.is_podman) copy_images_etc(engine, needs, in_container + etc);
  engine.ask({"cp", needs.folder / kEtcStaging / ".", in_container + etc});
}

std::string fill(const Engine& engine, const Preparation& needs, const Strings& volumes) {
  for (const std::string& name : volumes) {
    // The engine refuses this if a running container has the volume, which is then filled again.
    capture(engine.command({"volume", "rm", name}), kWorkLimit);
    const Captured made = capture(engine.command({"volume", "create", "--label", owner_label(),
                                                  "--label", image_label(needs.image), name}),
                                  kWorkLimit);
    if (!contains(made.err, "already exists")) output_of(made);
  }
  std::string uid;
  if (!needs.writable.empty()) {
    uid = copy_from_image({engine.program(), needs.image, needs.image_user, needs.container},
                          needs.writable, needs.folder / kMainStaging);
  }
  const Strings removal{"rm", "--force", "--volumes", needs.container};
  try {
    copy_into_volumes(engine, needs);
  } catch (const Failure& failure) {
    capture(engine.command(removal), kWorkLimit);
    throw Failure(std::string("can't put the init into a volume: ") + failure.what());
  }
  engine.ask(removal);
  return uid;
}

}  // namespace

std::string image_label(const std::string& image_id) {
  return "mcp-box.for-image=" + image_id;
}

std::string ensure_volumes(const Engine& engine, const Preparation& needs) {
  const Fd lock = lock_folder(record_of(needs.main_volume), kWorkLimit);
  if (!lock) throw Failure("another launch is still putting the init into a volume; try again");
  Strings volumes{needs.main_volume};
  if (!needs.etc_volume.empty()) volumes.push_back(needs.etc_volume);
  const Path finished = record_of(needs.main_volume) / "filled";
  if (const auto uid = read_file(finished)) {
    // A volume that was removed may have come back, empty and with no label, through `run`.
    const Strings present = volumes_with(engine, "label=" + owner_label());
    if (std::ranges::all_of(volumes, [&](const std::string& name) { return has(present, name); }))
      return *uid;
    std::filesystem::remove(finished);
  }
  std::string uid = fill(engine, needs, volumes);
  replace_file(finished, uid);
  return uid;
}

Strings unused_volumes(const Engine& engine, const std::string& label) {
  Strings names = volumes_with(engine, "label=" + label);
  const Strings unused = names.empty() ? Strings() : volumes_with(engine, "dangling=true");
  std::erase_if(names, [&](const std::string& name) {
    return !has(unused, name) || is_locked(record_of(replace_all(name, "-etc", "")));
  });
  return names;
}

void remove_volume(const Engine& engine, const std::string& name) {
  engine.ask({"volume", "rm", name});
  const FolderRemover remover(record_of(name));
}

}  // namespace box::launcher
