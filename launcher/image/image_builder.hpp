#pragma once

#include <string>

#include "launcher/backend.hpp"
#include "launcher/docker/engine.hpp"

// These implement the functions of Backend that have the same names.
namespace box::launcher {

void make_image(const Engine& engine, const profiles::Server& server, const BuildOptions& options);
Resolution resolve(const Engine& engine, const profiles::Server& package,
                   const BuildOptions& options);
std::string make_probe_image(const Engine& engine);

}  // namespace box::launcher
