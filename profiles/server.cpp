#include "profiles/server.hpp"

#include <fmt/format.h>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/yaml.hpp"

namespace box::profiles {
namespace {

constexpr std::string_view kImageScheme = "docker://";

std::string tag_for(std::string_view name, const Files& recipe) {
  std::string listing;
  for (const auto& [path, bytes] : recipe) listing += path + " " + sha256_hex(bytes) + "\n";
  // No registry answers for localhost/, so a missing image can't be taken for a stranger's.
  return fmt::format("localhost/mcp-box/{}:{}", name, sha256_hex(listing).substr(0, 12));
}

std::string take(Files& files, const std::string& path) {
  auto file = files.extract(path);
  return file ? std::move(file.mapped()) : "";
}

Server built_in(const std::string& name) {
  Files files = files_under("servers/" + name + "/");
  const auto profile = yaml::Node::parse(take(files, "profile.yaml"), name + "/profile.yaml");
  profile.allow_only({"description", "runtime", "network", "utilities"});
  const Files recipes = files_under("recipes/");
  files["Dockerfile"] = recipes.at("base.dockerfile") +
                        recipes.at(profile["runtime"].text() + ".dockerfile") +
                        take(files, "steps.dockerfile");
  return {
      .typed = name,
      .identity = name,
      .name = name,
      .description = profile["description"].text(),
      .image = tag_for(name, files),
      .network = policy::parse_network(profile["network"].text(), profile["network"].place()),
      .utilities = profile["utilities"].texts(),
      .recipe = std::move(files),
  };
}

Server from_image(std::string_view typed) {
  const std::string_view image = typed.substr(kImageScheme.size());
  const std::string_view path = cut(image, '@').first;
  const std::string_view name = cut(path.substr(path.rfind('/') + 1), ':').first;
  if (name.empty() || !is_made_of(image, "._-/:@") || !is_made_of(image.substr(0, 1), "")) {
    throw UsageError(fmt::format("'{}' is not an image's name; write docker://NAME[:TAG]", typed));
  }
  return {.kind = Server::Kind::image,
          .typed = std::string(typed),
          .identity = std::string(typed.data(), name.data() + name.size()),
          .name = std::string(name),
          .image = std::string(image)};
}

}  // namespace

Words built_in_names() {
  constexpr std::string_view kFolder = "servers/";
  Words names;
  for (const EmbeddedFile& file : profile_files()) {
    if (file.path.starts_with(kFolder) && file.path.ends_with("/profile.yaml")) {
      names.emplace_back(cut(file.path.substr(kFolder.size()), '/').first);
    }
  }
  return names;
}

Server Server::named(std::string_view typed) {
  if (typed.starts_with(kImageScheme)) return from_image(typed);
  Words choices = built_in_names();
  if (has(choices, typed)) return built_in(std::string(typed));
  choices.emplace_back("docker://IMAGE");
  throw UsageError(fmt::format("unknown server '{}'; {}", typed, suggest(typed, choices)));
}

}  // namespace box::profiles
