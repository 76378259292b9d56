#pragma once

#include <string>
#include <string_view>

#include "base/files.hpp"

namespace box::config {

// The user's config.yaml. An empty value is unset.
struct Settings {
  static Settings load();
  // Relative paths start at the file's folder.
  static Settings parse(std::string_view text, const Path& file);

  std::string build_base;
  std::string build_network;
  Path ca_cert;
};

}  // namespace box::config
