#include "profiles/recipe.hpp"

#include "base/text/digest.hpp"
#include "base/text/text.hpp"

namespace box::profiles {
namespace {

constexpr size_t kHashDigits = 12;

}  // namespace

Recipe Recipe::of(const std::string& runtime, std::string_view steps, Files files) {
  const Files common = files_under("recipes/");
  files.merge(files_under("recipes/" + runtime + "/"));
  for (const char* name : {"base.dockerfile", "frame.sh"}) files[name] = common.at(name);
  return {.runtime = runtime, .steps = std::string(steps), .files = std::move(files)};
}

std::string Recipe::hash() const {
  std::string listing = steps;
  for (const auto& [path, bytes] : files) listing += path + " " + sha256_hex(bytes) + "\n";
  return sha256_hex(listing).substr(0, kHashDigits);
}

std::string Recipe::setting(const std::string& name) const {
  return std::string(trim(files.at(name)));
}

}  // namespace box::profiles
