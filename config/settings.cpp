#include "config/settings.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/text/units.hpp"
#include "base/text/yaml.hpp"
#include "config/run_options.hpp"

namespace box::config {
namespace {

Path path_in(const yaml::Node& node, const Path& file) {
  return node ? user_path_from(file.parent_path(), node.text(), node.place()) : Path();
}

std::string flake_in(const yaml::Node& node, const Path& file) {
  const std::string typed = node.text_or("");
  return typed.starts_with('~') || typed.starts_with('.') ? path_in(node, file).string() : typed;
}

std::string checked_engine(const std::string& typed, const std::string& what) {
  if (contains(typed, "/")) return user_path(typed, what);
  const Strings known = split(kRun.engine.choices, ' ');
  if (has(known, typed)) return typed;
  throw UsageError(what + ": unknown engine '" + typed + "'; " + suggest(typed, known));
}

history::Limits limits_in(const yaml::Node& node) {
  node.allow_only({"max-size", "max-file"});
  const auto size_in = [](const yaml::Node& typed, uint64_t least, uint64_t most, uint64_t usual) {
    const uint64_t size = typed ? parse_size(typed.text()).value_or(0) : usual;
    if (size < least || size > most) {
      typed.fail(fmt::format("'{}' is not a size from {} to {}, such as 100m", typed.text(),
                             format_size(least), format_size(most)));
    }
    return size;
  };
  const history::Limits usual;
  return {size_in(node["max-size"], uint64_t{1} << 20, uint64_t{1} << 40, usual.max_size),
          size_in(node["max-file"], 1024, history::kLargestFile, usual.max_file)};
}

}  // namespace

std::string Settings::engine_for(const Options& options) const {
  const auto typed = options.one(kRun.engine);
  return typed ? checked_engine(*typed, "--engine") : engine;
}

std::string Settings::registry_for(const Options& options) const {
  std::string named = options.one(kRun.registry).value_or(registry);
  if (contains(named, "//") || !is_made_of(named, "._-/:") || named.starts_with('-')) {
    throw UsageError("--registry: '" + named + "' is not HOST[:PORT][/PATH], with no scheme");
  }
  return named;
}

Path Settings::file() {
  return settings_folder() / "config.yaml";
}

Settings Settings::load() {
  const auto text = read_file(file());
  return text ? parse(*text, file()) : Settings();
}

Settings Settings::parse(std::string_view text, const Path& file) {
  const auto root = yaml::Node::parse(text, file);
  root.allow_only({"engine", "registry", "build", "defaults", "history"});
  const yaml::Node& build = root["build"];
  build.allow_only({"base", "network", "ca-cert", "nix"});
  Settings settings{
      .engine = root["engine"] ? checked_engine(root["engine"].text(), root["engine"].place()) : "",
      .registry = root["registry"].text_or(""),
      .flake = flake_in(build["nix"], file),
      .build_base = build["base"].text_or(""),
      .build_network = build["network"].text_or(""),
      .ca_cert = path_in(build["ca-cert"], file),
      .defaults = root["defaults"],
      .history = limits_in(root["history"]),
  };
  const ProjectServer defaults =
      config::read_defaults(settings.defaults, file, Project::Variables::unread);
  // Every command must find the same engine as `run` does.
  if (const auto engine = defaults.options.one(kRun.engine))
    settings.engine = checked_engine(*engine, defaults.places.at("engine"));
  return settings;
}

}  // namespace box::config
