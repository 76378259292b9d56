#include "config/settings.hpp"

#include "base/error.hpp"
#include "base/os/paths.hpp"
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

Settings Settings::load() {
  const Path file = settings_folder() / "config.yaml";
  const auto text = read_file(file);
  return text ? parse(*text, file) : Settings();
}

Settings Settings::parse(std::string_view text, const Path& file) {
  const auto root = yaml::Node::parse(text, file);
  root.allow_only({"engine", "registry", "build"});
  const yaml::Node& build = root["build"];
  build.allow_only({"base", "network", "ca-cert", "nix"});
  return {
      .engine = root["engine"] ? checked_engine(root["engine"].text(), root["engine"].place()) : "",
      .registry = root["registry"].text_or(""),
      .flake = flake_in(build["nix"], file),
      .build_base = build["base"].text_or(""),
      .build_network = build["network"].text_or(""),
      .ca_cert = path_in(build["ca-cert"], file),
  };
}

}  // namespace box::config
