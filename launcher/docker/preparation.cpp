#include "launcher/docker/preparation.hpp"

#include "launcher/docker/file_sharing.hpp"
#include "launcher/docker/image_copy.hpp"
#include "launcher/docker/init_volumes.hpp"
#include "launcher/docker/run_command.hpp"
#include "launcher/docker/volume_store.hpp"

namespace box::launcher {
namespace {

// No path that can be mounted has a line break.
Strings lines_of(const std::string& word) {
  return word.empty() ? Strings() : split(word, '\n');
}

}  // namespace

Preparation Preparation::of(const Engine& engine, const Spec& spec, const Placement& placement) {
  Preparation needs{.container = placement.container,
                    .folder = placement.folder,
                    .has_init = placement.has_init(),
                    .is_podman = placement.engine.podman,
                    .engine_id = placement.engine.id,
                    .image = placement.image.id,
                    .image_user = placement.image.user,
                    .writable = placement.writable};
  if (!placement.needs_volume()) return needs;
  const InitVolumes volumes(spec, placement);
  needs.main_volume = volumes.main_name();
  needs.etc_volume = volumes.etc_name();
  if (!placement.checks_sharing) return needs;
  needs.workspace = spec.workspace()->source;
  needs.probe = probe_command(engine, spec, placement).words;
  return needs;
}

Strings Preparation::to_arguments() const {
  return {container,
          folder,
          has_init ? "init" : "",
          is_podman ? "podman" : "",
          engine_id,
          image,
          image_user,
          join(writable, "\n"),
          main_volume,
          etc_volume,
          workspace,
          join(probe, "\n")};
}

Preparation Preparation::from_arguments(std::span<const std::string> words) {
  return {words[0], words[1], !words[2].empty(), !words[3].empty(),
          words[4], words[5], words[6],          lines_of(words[7]),
          words[8], words[9], words[10],         lines_of(words[11])};
}

std::string Preparation::carry_out(const Engine& engine) const {
  std::string uid;
  if (!main_volume.empty()) {
    uid = ensure_volumes(engine, *this);
  } else if (!writable.empty()) {
    uid = copy_from_image({engine.program(), image, image_user, container}, writable, folder);
  }
  if (!workspace.empty()) require_shared_workspace(engine_id, workspace, probe);
  return uid;
}

}  // namespace box::launcher
