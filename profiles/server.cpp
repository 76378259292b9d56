#include "profiles/server.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text/digest.hpp"
#include "base/text/yaml.hpp"
#include "profiles/build_choices.hpp"
#include "profiles/host_server.hpp"
#include "profiles/known_server.hpp"
#include "profiles/package.hpp"

namespace box::profiles {
namespace {

constexpr std::string_view kImageScheme = "docker://";

Server built_in(const std::string& name) {
  Files files = files_under("servers/" + name + "/");
  const auto profile = yaml::Node::parse(take_file(files, "profile.yaml"), name + "/profile.yaml");
  profile.allow_only({"description", "runtime", "network", "utilities", "reading-tools",
                      "takes-folders", "undumpable", "gate-args"});
  const std::string steps = take_file(files, "steps.dockerfile");
  Recipe recipe = Recipe::of(profile["runtime"].text(), steps, std::move(files));
  return {
      .typed = name,
      .identity = name,
      .name = name,
      .description = profile["description"].text(),
      .image = fmt::format("{}{}:{}", kImagePrefix, name, recipe.hash()),
      .network = policy::parse_network(profile["network"].text(), profile["network"].place()),
      .utilities = profile["utilities"].texts(),
      .reading_tools = profile["reading-tools"].texts(),
      .takes_folders = profile["takes-folders"] && profile["takes-folders"].flag(),
      .undumpable = profile["undumpable"] && profile["undumpable"].flag(),
      .gate_args = profile["gate-args"].texts(),
      .recipe = std::move(recipe),
  };
}

Recipe package_recipe(const std::string& runtime) {
  return Recipe::of(runtime, files_under("recipes/").at("package.dockerfile"), {});
}

// An image's name is lower-case, and strict about punctuation.
std::string image_word(std::string_view name) {
  const std::string word = normalized_name(name.substr(0, 64));
  return word.substr(0, word.find_last_not_of('-') + 1);
}

Server from_package(std::string_view typed, const Package& package, const std::string& bin,
                    const std::string& given_base) {
  if (!is_made_of(bin, "._-") || bin.starts_with('-')) {
    throw UsageError(fmt::format("--bin: '{}' is not a program's name", bin));
  }
  Recipe recipe = package_recipe(package.runtime());
  const BuildChoices choices(package);
  std::string base = given_base.empty() ? choices.base() : given_base;
  PackageSource source =
      PackageSource::find(package.runtime(), package.name, choices.environment(), working_folder());
  std::string contents = package.requirement + " " + bin;
  if (!base.empty() || !source.fingerprint.empty())
    contents += fmt::format("\n{}\n{}", base, source.fingerprint);
  // The tag begins with the recipe's hash, which is_superseded() and locks go by.
  const std::string tag = recipe.hash() + "-" + sha256_hex(contents).substr(0, 16);
  recipe.files["package"] = package.requirement;
  recipe.files["bin"] = bin;
  return {.kind = Server::Kind::package,
          .typed = std::string(typed),
          .identity = package.identity(),
          .bin = bin,
          .name = package.bare_name(),
          .image = fmt::format("{}{}:{}", kImagePrefix,
                               image_word(package.scheme + "-" + package.bare_name()), tag),
          .utilities = {"bash"},
          .home_files = KnownServer::find(package.identity()).value_or(KnownServer()).home_files,
          .recipe = std::move(recipe),
          .base = std::move(base),
          .source = std::move(source)};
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

Strings built_in_names() {
  constexpr std::string_view kFolder = "servers/";
  Strings names;
  for (const EmbeddedFile& file : profile_files()) {
    if (file.path.starts_with(kFolder) && file.path.ends_with("/profile.yaml")) {
      names.emplace_back(cut(file.path.substr(kFolder.size()), '/').first);
    }
  }
  return names;
}

Server Server::named(std::string_view typed, const std::string& bin, const std::string& base) {
  if (const auto package = Package::parse(typed)) return from_package(typed, *package, bin, base);
  if (!bin.empty()) throw UsageError("--bin is for npx:// and uvx:// servers; drop it");
  if (typed.starts_with(kImageScheme)) return from_image(typed);
  if (typed.starts_with(kHostScheme)) return host_server(typed);
  Strings choices = built_in_names();
  if (has(choices, typed)) return built_in(std::string(typed));
  append(choices, {"npx://PACKAGE", "uvx://PACKAGE", "docker://IMAGE", "host://COMMAND"});
  throw UsageError(fmt::format("unknown server '{}'; {}", typed, suggest(typed, choices)));
}

bool is_superseded(std::string_view image) {
  if (image == host_image_name()) return false;
  for (const std::string& name : built_in_names()) {
    if (built_in(name).image == image) return false;
  }
  for (const char* runtime : {"node", "python"}) {
    const Recipe recipe = package_recipe(runtime);
    if (image.starts_with(recipe.installer_image()) || contains(image, ":" + recipe.hash() + "-"))
      return false;
  }
  return image.starts_with(kImagePrefix);
}

}  // namespace box::profiles
