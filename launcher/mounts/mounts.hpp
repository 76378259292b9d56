#pragma once

#include <string_view>

#include "launcher/mounts/mount_rules.hpp"
#include "launcher/spec.hpp"

namespace box::launcher {

// These add to a spec's mounts, in this order, and throw a UsageError. They create nothing.
void add_workspace(Spec& spec, const Path& typed, const MountRules& guard, bool read_only);
// `typed` is SRC:DST[:ro|rw], and `read_only` overrules its mode.
void add_mount(Spec& spec, std::string_view typed, const MountRules& guard, bool read_only);
// Mounts the workspace again at its host path, as resolved and as typed, where that covers nothing
// needed. Returns the paths that it left out.
Strings add_workspace_aliases(Spec& spec, const Path& typed);
// A mount of a part of the workspace onto itself, to give it another mode, is made under each of
// the workspace's paths.
void repeat_inner_mounts(Spec& spec);

// Returns the folder of the image that --writable names, or throws a UsageError.
std::string writable_folder(const Spec& spec, const std::string& typed);

}  // namespace box::launcher
