#include "launcher/spec.hpp"

#include <algorithm>

#include "base/json/object.hpp"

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

bool Spec::mounts_at(std::string_view target) const {
  return std::ranges::count(mounts, target, &Mount::target) > 0;
}

const Mount* Spec::workspace() const {
  return !mounts.empty() && mounts[0].role == Mount::Role::workspace ? mounts.data() : nullptr;
}

}  // namespace box::launcher
