#pragma once

#include <string>
#include <string_view>

#include "base/os/files.hpp"
#include "config/options.hpp"

namespace box::config {

// The user's config.yaml. An empty value is unset.
struct Settings {
  static Settings load();
  // Relative paths start at the file's folder.
  static Settings parse(std::string_view text, const Path& file);

  // That of --engine, else ours: "docker", "podman", an absolute path, or empty for any.
  std::string engine_for(const Options& options) const;

  std::string registry_for(const Options& options) const;

  std::string engine;
  std::string registry;
  std::string flake;
  std::string build_base;
  std::string build_network;
  Path ca_cert;
};

}  // namespace box::config
