#pragma once

#include "launcher/placement.hpp"

namespace box::launcher {

// Makes the container's folder, with the files that the engine is to mount or to copy into volumes.
void fill_container_folder(const Spec& spec, const Placement& placement);

// Lets the image's own user run the init and reach its socket. The folder above stays private, so
// only the box's user gains by this.
void open_to_other_users(const Path& folder);

}  // namespace box::launcher
