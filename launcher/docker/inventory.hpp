#pragma once

#include <string>
#include <vector>

#include "launcher/docker/engine.hpp"

// What of ours an engine holds. These block, and throw a Failure.
namespace box::launcher {

// Tells this state folder's containers from other users' and other machines'.
std::string owner_label();

// The ids of this state folder's sandboxes that have a container.
Strings sandboxes_with_containers(const Engine& engine);
void remove_container(const Engine& engine, const std::string& sandbox);

Strings our_images(const Engine& engine);

}  // namespace box::launcher
