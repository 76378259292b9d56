#include "profiles/recipe.hpp"

#include <fmt/format.h>

#include "base/text/digest.hpp"

namespace box::profiles {
namespace {

constexpr size_t kHashDigits = 12;

}  // namespace

Recipe Recipe::of(const std::string& runtime, std::string_view steps, Files files) {
  Files common = files_under("recipes/");
  Files own = files_under("recipes/" + runtime + "/");
  const std::string start = common.at("base.dockerfile") + take_file(own, "runtime.dockerfile");
  const std::string installer = take_file(own, "installer.dockerfile");
  files.merge(own);
  files["frame.sh"] = common.at("frame.sh");
  return {
      .runtime = runtime,
      .installer_dockerfile = start + installer + "RUN install -d -o 65534 /opt/server\n",
      .dockerfile = fmt::format("{}{}ADD server.tar /opt/server/\n", start, steps),
      .files = std::move(files),
  };
}

std::string Recipe::hash() const {
  std::string listing = installer_dockerfile + dockerfile;
  for (const auto& [path, bytes] : files) listing += path + " " + sha256_hex(bytes) + "\n";
  return sha256_hex(listing).substr(0, kHashDigits);
}

std::string Recipe::installer_image(const std::string& base) const {
  return fmt::format("{}installer-{}:{}{}", kImagePrefix, runtime,
                     sha256_hex(installer_dockerfile).substr(0, kHashDigits),
                     base.empty() ? "" : "-" + sha256_hex(base).substr(0, kHashDigits));
}

}  // namespace box::profiles
