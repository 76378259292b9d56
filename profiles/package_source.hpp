#pragma once

#include <string>
#include <string_view>

#include "profiles/data.hpp"
#include "profiles/environment.hpp"

namespace box::profiles {

// Says where the user's package manager would take a package from, and under which safeguards.
struct PackageSource {
  // Reads the settings of npm (for the runtime "node") or of pip and uv. `folder` is where the
  // package manager would start, and may be empty. A setting that can't be read becomes a refusal.
  static PackageSource find(const std::string& runtime, const std::string& package,
                            const Environment& environment, const Path& folder);

  // The install container gets these files. They hold credentials.
  Files files;
  // The image's tag covers this text. It has the settings that decide what is installed, without
  // credentials, and is empty for the public registry with no safeguards.
  std::string fingerprint;
  // If this is not empty, it says why the package can't be installed as the user's settings ask.
  std::string refusal;
  // If this is not empty, it says that the project's .npmrc names another registry than the user's.
  std::string project_conflict;
  // This is true if uv's default index took the place of another one that pip has.
  bool overrides_pip = false;
};

bool is_web_url(std::string_view text);
// Removes the user name and password from every URL in the text.
std::string without_credentials(std::string_view text);

// Returns one spelling for all the URLs of a registry: no credentials, and no final slash.
std::string registry_identity(std::string_view url);

}  // namespace box::profiles
