#include "launcher/spec.hpp"

#include <algorithm>
#include <array>

#include "base/json/object.hpp"
#include "base/os/paths.hpp"
#include "launcher/mounts/host_paths.hpp"

namespace box::launcher {

std::string describe(const std::vector<Mount>& mounts) {
  Strings described;
  for (const Mount& mount : mounts) {
    json::Object fields;
    fields.text("source", mount.source.string()).text("target", mount.target);
    if (mount.role == Mount::Role::hiding) fields.flag("hidden", true);
    described.push_back(fields.text("mode", mount.read_only ? "ro" : "rw").str());
  }
  return json::array(described);
}

std::string_view name_of(Transport transport) {
  constexpr std::array<std::string_view, 4> kNames{"auto", "direct", "attach", "shared"};
  return kNames.at(static_cast<size_t>(transport));
}

bool Spec::mounts_at(std::string_view target) const {
  return std::ranges::count(mounts, target, &Mount::target) > 0;
}

const Mount* Spec::mount_holding(const Path& in_box) const {
  const Mount* found = nullptr;
  for (const Mount& mount : mounts) {
    if (is_within(in_box, mount.target) &&
        (found == nullptr || mount.target.size() > found->target.size()))
      found = &mount;
  }
  return found;
}

bool Spec::shows(const Path& on_host) const {
  const Mount* mount = mount_holding(on_host);
  return mount != nullptr && resolve_on_host(mount->target).end == mount->source;
}

const Mount* Spec::workspace() const {
  return !mounts.empty() && mounts[0].role == Mount::Role::workspace ? mounts.data() : nullptr;
}

const Path* Spec::guarded_folder_of(const Path& on_host) const {
  const auto holds_it = [&](const Path& folder) {
    return is_within(on_host, folder) && on_host != folder;
  };
  if (workspace() != nullptr && holds_it(workspace()->source)) return &workspace()->source;
  const auto found = std::ranges::find_if(patterns, holds_it, &GuardedPattern::folder);
  return found != patterns.end() ? &found->folder : nullptr;
}

}  // namespace box::launcher
