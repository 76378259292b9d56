#include "profiles/server.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text/digest.hpp"
#include "base/text/yaml.hpp"
#include "profiles/build_choices.hpp"
#include "profiles/host_server.hpp"
#include "profiles/known_server.hpp"
#include "profiles/package.hpp"
#include "profiles/package_folder.hpp"

namespace box::profiles {
namespace {

constexpr std::string_view kImageScheme = "docker://";

constexpr size_t kTagDigits = 16;

// A tag begins with the recipe's hash, which is_superseded() and locks go by.
std::string tag_of(const Recipe& recipe, const std::string& contents) {
  return recipe.hash() + (contents.empty() ? "" : "-" + sha256_hex(contents).substr(0, kTagDigits));
}

Server built_in(const std::string& name, const ImageOptions& options) {
  Files files = files_under("servers/" + name + "/");
  const auto profile = yaml::Node::parse(take_file(files, "profile.yaml"), name + "/profile.yaml");
  profile.allow_only({"description", "runtime", "network", "utilities", "reading-tools",
                      "takes-folders", "edits-files", "undumpable", "gate-args"});
  const std::string steps = take_file(files, "steps.dockerfile");
  Recipe recipe = Recipe::of(profile["runtime"].text(), steps, std::move(files));
  return {
      .typed = name,
      .identity = name,
      .name = name,
      .description = profile["description"].text(),
      .image = fmt::format("{}{}:{}", kImagePrefix, name, tag_of(recipe, options.fingerprint())),
      .network = policy::parse_network(profile["network"].text(), profile["network"].place()),
      .utilities = profile["utilities"].texts(),
      .reading_tools = profile["reading-tools"].texts(),
      .takes_folders = profile["takes-folders"] && profile["takes-folders"].flag(),
      .edits_files = profile["edits-files"] && profile["edits-files"].flag(),
      .undumpable = profile["undumpable"] && profile["undumpable"].flag(),
      .gate_args = profile["gate-args"].texts(),
      .recipe = std::move(recipe),
      .options = options,
  };
}

Server from_url(std::string_view typed, const ImageOptions& options) {
  const RemoteUrl url = RemoteUrl::parse(typed);
  Server server = built_in(kRemoteProfile, options);
  // These two go into logs and labels.
  server.typed = server.identity = url.without_query();
  server.name = contains(url.host.host, ":") ? kRemoteProfile : url.host.host;
  server.network = policy::NetworkMode::allowlist;
  server.reading_tools.reset();
  server.remote = url;
  return server;
}

Recipe package_recipe(const std::string& runtime) {
  return Recipe::of(runtime, files_under("recipes/").at("package.dockerfile"), {});
}

// An image's name is lower-case, and strict about punctuation.
std::string image_word(std::string_view name) {
  const std::string word = normalized_name(name.substr(0, 64));
  return word.substr(0, word.find_last_not_of('-') + 1);
}

// A folder that can't be read gives a refusal, since an old log may name one that is gone.
std::string tag_of_folder(const Package& package, PackageSource& source) {
  try {
    return "-" +
           PackageFolder::read(package.location, package.runtime()).digest().substr(0, kTagDigits);
  } catch (const UsageError& error) {
    source.refusal = error.what();
    return "";
  }
}

Server from_package(std::string_view typed, const Package& package, ImageOptions options) {
  const bool is_local = package.origin == Package::Origin::folder;
  if (package.origin == Package::Origin::registry && contains(options.bin, "/"))
    throw UsageError(fmt::format("--bin: '{}' is not a program's name", options.bin));
  Recipe recipe = package_recipe(package.runtime());
  const BuildChoices choices(package);
  if (options.base.empty()) options.base = choices.base();
  PackageSource source = PackageSource::find(package.runtime(), package.name, choices.environment(),
                                             is_local ? Path(package.location) : working_folder());
  std::string tag =
      tag_of(recipe, join({package.requirement, source.fingerprint, options.fingerprint()}, "\n"));
  if (is_local) tag += tag_of_folder(package, source);
  return {.kind = Server::Kind::package,
          .typed = is_local ? package.identity() : std::string(typed),
          .identity = package.identity(),
          .name = package.bare_name(),
          .image = fmt::format("{}{}:{}", kImagePrefix,
                               image_word(package.scheme + "-" + package.bare_name()), tag),
          .utilities = {"bash"},
          .home_files = KnownServer::find(package.identity()).value_or(KnownServer()).home_files,
          .recipe = std::move(recipe),
          .options = std::move(options),
          .source = std::move(source)};
}

void refuse_image_options(const ImageOptions& options, std::string_view reason) {
  if (!options.bin.empty()) throw UsageError("--bin is for npx:// and uvx:// servers; drop it");
  for (const auto& [flag, is_given] : {std::pair{"--node", !options.node.empty()},
                                       {"--python", !options.python.empty()},
                                       {"--with", !options.with.empty()},
                                       {"--apt", !options.apt.empty()},
                                       {"--base", !options.base.empty()}}) {
    if (is_given)
      throw UsageError(fmt::format("{} is for images that mcp-box builds. {}", flag, reason));
  }
}

Server from_image(std::string_view typed) {
  const std::string_view image = typed.substr(kImageScheme.size());
  const std::string_view path = cut(image, '@').first;
  const std::string_view name = cut(path.substr(path.rfind('/') + 1), ':').first;
  if (name.empty() || !is_image_name(image)) {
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

Server Server::named(std::string_view typed, const ImageOptions& options) {
  if (const auto package = Package::parse(typed))
    return from_package(typed, *package, options.checked(package->scheme));
  if (typed.starts_with(kImageScheme)) {
    refuse_image_options(options, "A docker:// image is used as it is; change its Dockerfile");
    return from_image(typed);
  }
  if (typed.starts_with(kHostScheme)) {
    refuse_image_options(options, "A host:// server uses what this machine has; install it here");
    return host_server(typed);
  }
  if (RemoteUrl::is_meant_by(typed)) return from_url(typed, options.checked(""));
  Strings choices = built_in_names();
  if (has(choices, typed)) return built_in(std::string(typed), options.checked(""));
  append(choices, {"npx://PACKAGE", "uvx://PACKAGE", "docker://IMAGE", "host://COMMAND",
                   "https://HOST/PATH"});
  throw UsageError(fmt::format("unknown server '{}'; {}", typed, suggest(typed, choices)));
}

bool is_superseded(std::string_view image) {
  if (image == host_image_name()) return false;
  const std::string_view hash = cut(cut(image, ':').second, '-').first;
  for (const std::string& name : built_in_names()) {
    if (built_in(name, {}).recipe_hash() == hash) return false;
  }
  for (const char* runtime : {"node", "python"}) {
    if (package_recipe(runtime).hash() == hash) return false;
  }
  return image.starts_with(kImagePrefix);
}

bool is_released_recipe(const Server& server, std::string_view hash) {
  return has({"fetch 1d323b03c541", "filesystem ae1bb9456b4b", "shell 5191a66c3a23",
              "sqlite e5bb9bb95a3b", "npx 70e28ac39d18", "uvx 196dd1d89d0b"},
             fmt::format("{} {}", cut(server.identity, ':').first, hash));
}

}  // namespace box::profiles
