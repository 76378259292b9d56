#include "launcher/image/runtime_images.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/text/digest.hpp"
#include "launcher/image/build_folder.hpp"
#include "launcher/image/dockerfile_build.hpp"
#include "launcher/image/image.hpp"
#include "launcher/image/image_pull.hpp"

namespace box::launcher {
namespace {

constexpr const char* kDefaultBase = "docker.io/library/debian:trixie-slim";
constexpr const char* kOfficialImages = "docker.io/library/";
// A local image under this name is used in place of the official one.
constexpr const char* kStandIns = "localhost/mcp-box-runtime/";

// Node's program runs on any current Debian. Python links to Debian's libraries, but its older
// patch releases have no image for Debian 13.
std::string official_tag(const std::string& tool, const std::string& version) {
  const bool names_debian = tool == "python" && std::ranges::count(version, '.') == 1;
  return fmt::format("{}:{}-slim{}", tool, version, names_debian ? "-trixie" : "");
}

// A mirror that has HOST/PATH/debian has the other official images beside it. Returns HOST/PATH/,
// or "" if the base is not such an image.
std::string mirror_of(const std::string& base) {
  const size_t name = base.rfind("/debian:");
  if (name == std::string::npos || is_short_name(base) || base.starts_with("localhost/")) return "";
  return base.substr(0, name + 1);
}

}  // namespace

RuntimeImages::RuntimeImages(const ImageTask& task, const EngineFacts& facts)
    : task_(task), facts_(facts), recipe_(task.server.recipe.value()) {
  const std::string name = task.options.base.empty() ? kDefaultBase : task.options.base;
  if (!profiles::is_image_name(name))
    throw UsageError(fmt::format("the base '{}' in your settings is not an image's name", name));
  const auto base = find_or_pull({}, {name});
  if (!base) {
    throw Failure(fmt::format(
        "the base image {} could not be pulled; name a Debian 13 image that can, with --base IMAGE",
        name));
  }
  base_ = *base;
}

std::optional<RuntimeImages::Found> RuntimeImages::find_or_pull(const Strings& local,
                                                                const Strings& remote) const {
  Strings all = local;
  append(all, remote);
  for (const std::string& name : all) {
    if (const auto image = find_image(task_.engine, name)) return Found{name, image->id};
  }
  for (const std::string& name : remote) {
    if (!pull_image(task_.engine, name)) continue;
    if (const auto image = find_image(task_.engine, name)) return Found{name, image->id};
  }
  return std::nullopt;
}

std::optional<RuntimeImages::Found> RuntimeImages::official(const std::string& tool,
                                                            const std::string& version) const {
  const Strings stand_in{fmt::format("{}{}:{}", kStandIns, tool, version)};
  if (tool == "uv") return find_or_pull(stand_in, {"ghcr.io/astral-sh/uv:" + version});
  Strings remote{kOfficialImages + official_tag(tool, version)};
  if (const std::string mirror = mirror_of(base_.name);
      !mirror.empty() && mirror != kOfficialImages)
    remote.insert(remote.begin(), mirror + official_tag(tool, version));
  return find_or_pull(stand_in, remote);
}

std::string RuntimeImages::how_to_get(const std::string& version) const {
  const std::string wanted = version.empty() ? recipe_.setting("version") : version;
  return fmt::format("{}{} could not be pulled. Check the version, or tag a copy of it as {}{}:{}",
                     kOfficialImages, official_tag(recipe_.runtime, wanted), kStandIns,
                     recipe_.runtime, wanted);
}

std::optional<RuntimeImages::Found> RuntimeImages::runtime(const std::string& version) const {
  const std::string usual = recipe_.setting("version");
  const std::string wanted = version.empty() ? usual : version;
  std::optional<Found> source;
  if (recipe_.runtime != "python" || wanted != usual) {
    source = official(recipe_.runtime, wanted);
    // People who chose a base may be unable to reach Docker Hub, and they still get a Node.
    if (!source && (!version.empty() || task_.options.base.empty())) return std::nullopt;
    if (!source)
      say("warning: using the base's Node, or else Debian's older one: " + how_to_get(""));
  }
  std::string dockerfile = source ? fmt::format("FROM {} AS official\n", source->name) : "";
  dockerfile += fmt::format("FROM {}\n{}", base_.name, recipe_.files.at("base.dockerfile"));
  dockerfile += recipe_.files.at(source ? "official.dockerfile" : "debian.dockerfile");
  if (!version.empty()) dockerfile += recipe_.files.at("chosen.dockerfile");
  dockerfile += recipe_.files.at("runtime.dockerfile") + recipe_.steps;
  if (const Strings& packages = task_.server.options.apt; !packages.empty())
    dockerfile += fmt::format("RUN add-packages {}\n", shell_line(packages));
  return build("runtime", dockerfile, base_.id + (source ? source->id : ""));
}

RuntimeImages::Found RuntimeImages::installer(const Found& runtime, bool with_compiler) const {
  std::string dockerfile = fmt::format("FROM {}\n", runtime.name);
  std::string parent_ids = runtime.id;
  if (recipe_.runtime == "python") {
    if (const auto uv = official("uv", recipe_.setting("uv-version"))) {
      dockerfile = fmt::format("FROM {} AS uv\n{}COPY --from=uv /uv /usr/local/bin/\n", uv->name,
                               dockerfile);
      parent_ids += uv->id;
    } else {
      say("taking uv from your package index instead");
      dockerfile += recipe_.files.at("without-uv.dockerfile");
    }
  }
  if (with_compiler) dockerfile += recipe_.files.at("compiler.dockerfile");
  return build("installer",
               dockerfile + "RUN rm -rf /opt/server && install -d -o 65534 /opt/server\n",
               parent_ids);
}

RuntimeImages::Found RuntimeImages::build(const std::string& role, const std::string& dockerfile,
                                          const std::string& parent_ids) const {
  const std::string tag =
      fmt::format("{}{}-{}:{}-{}", profiles::kImagePrefix, role, recipe_.runtime,
                  task_.server.recipe_hash(), sha256_hex(dockerfile + parent_ids).substr(0, 12));
  if (const auto image = find_image(task_.engine, tag)) return {tag, image->id};
  // Two builds at once would each make their own copy of every layer.
  const BuildFolder folder(tag,
                           fmt::format("the {} image that {} needs", role, task_.server.typed));
  if (const auto image = find_image(task_.engine, tag)) return {tag, image->id};
  say(fmt::format("building the {} image for {} on {}", role, task_.server.typed, base_.name));
  for (const auto& [name, bytes] : recipe_.files) {
    make_private_folder((folder.path() / name).parent_path());
    replace_file(folder.path() / name, bytes, 0644);
  }
  replace_file(folder.path() / "Dockerfile", dockerfile);
  // The status doesn't count, as the containerd store fails a build whose tag another has just
  // made.
  run_with_progress(
      image_build_command(task_.engine, facts_, {folder.path(), tag, task_.options.network}));
  if (const auto image = find_image(task_.engine, tag)) return {tag, image->id};
  const Strings& packages = task_.server.options.apt;
  throw Failure(fmt::format(
      "the build for {} failed. {}If Debian's packages can't be reached, give 'mcp-box build' "
      "--network host, or set build.network in your settings",
      task_.server.typed,
      packages.empty() ? "" : fmt::format("Check that Debian has {}. ", join(packages, ", "))));
}

}  // namespace box::launcher
