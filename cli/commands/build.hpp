#pragma once

#include "cli/subcommand.hpp"
#include "sandbox/plan/server_image.hpp"

namespace box::cli {

inline void build_image_of(const Invocation& server, int /*unused*/, bool only_if_missing) {
  sandbox::build_image_of(server, {.only_if_missing = only_if_missing}, launcher::backend_for);
}

using sandbox::remember_source_of;

}  // namespace box::cli
