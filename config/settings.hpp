#pragma once

#include <string>
#include <string_view>

#include "base/os/files.hpp"
#include "config/project.hpp"
#include "history/limits.hpp"

namespace box::config {

// Holds the user's config.yaml. An empty value means that the key is not set.
struct Settings {
  static Path file();
  static Settings load();
  // Relative paths in the text start at the file's folder.
  static Settings parse(std::string_view text, const Path& file);

  ProjectServer read_defaults() const {
    return config::read_defaults(defaults, file(), Project::Variables::read);
  }
  // Returns --engine, or else the setting: "docker", "podman", an absolute path, or "" for any.
  std::string engine_for(const Options& options) const;
  // Returns --registry, or else the setting. Throws a UsageError if that can't name a registry.
  std::string registry_for(const Options& options) const;

  std::string engine;
  std::string registry;
  std::string flake;
  std::string build_base;
  std::string build_network;
  Path ca_cert;
  yaml::Node defaults;  // Only a launch needs the variables that these name.
  history::Limits history;
};

}  // namespace box::config
