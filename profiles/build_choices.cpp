#include "profiles/build_choices.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.hpp"
#include "base/json/tree.hpp"
#include "base/os/paths.hpp"
#include "base/text/digest.hpp"
#include "base/text/yaml.hpp"
#include "profiles/package_source.hpp"

namespace box::profiles {
namespace {

Path choices_file(const Package& package) {
  const bool is_in_index = package.scheme == "uvx" && package.origin == Package::Origin::registry;
  const std::string key =
      is_in_index ? "uvx://" + normalized_name(package.name) : package.identity();
  return state_folder() / "builds" / (sha256_hex(key).substr(0, 32) + ".json");
}

// A relative path would later be looked up in whatever folder a client starts in.
std::string lasting_value(const std::string& name, const std::string& value,
                          const Environment& environment) {
  const bool is_path = has({"npm_config_userconfig", "npm_config_globalconfig", "npm_config_prefix",
                            "pip_config_file", "uv_config_file"},
                           lower(name));
  return is_path && !value.empty() ? environment.expand_path(value).string()
                                   : without_credentials(value);
}

}  // namespace

BuildChoices::BuildChoices(const Package& package)
    : package_(package), file_(choices_file(package)) {
  const auto text = read_file(file_);
  if (!text) return;
  const json::Tree stored = json::parse_tree(*text);
  if (json::at(stored, "/v") != 1) {
    throw Failure(
        fmt::format("{} is damaged; delete it, and run 'mcp-box build {}' as you did before",
                    file_.string(), package.identity()));
  }
  base_ = json::text_at(stored, "/base");
  for (const auto& [name, value] : json::at(stored, "/variables").items())
    remembered_.variables.emplace_back(name, json::text_at(value, ""));
}

std::string BuildChoices::base() const {
  if (!base_.empty()) return base_;
  // config::Settings checks this file, but lies in a layer that this one may not use.
  const Path file = settings_folder() / "config.yaml";
  return yaml::Node::parse(read_file(file).value_or(""), file)["build"]["base"].text_or("");
}

Environment BuildChoices::environment() const {
  return remembered_.overlaid_with(Environment::of_this_process());
}

Strings BuildChoices::recalled_variables() const {
  Strings names;
  for (const auto& [name, value] : remembered_.variables) {
    if (std::getenv(name.c_str()) == nullptr) names.push_back(name);
  }
  return names;
}

void BuildChoices::remember_base(const std::string& base) {
  if (base == base_) return;
  base_ = base;
  save();
}

// Each variable is dropped in turn, and stays out if the source is the same without it.
void BuildChoices::remember_variables() {
  const auto fingerprint_in = [&](const Environment& variables) {
    return PackageSource::find(package_.runtime(), package_.name, variables, {}).fingerprint;
  };
  Environment needed = environment();
  const std::string fingerprint = fingerprint_in(needed);
  Environment kept;
  for (size_t at = 0; at < needed.variables.size();) {
    const auto [name, value] = needed.variables[at];
    if (is_package_manager_variable(name)) {
      Environment without = needed;
      without.variables.erase(without.variables.begin() + static_cast<ptrdiff_t>(at));
      if (fingerprint_in(without) == fingerprint) {
        needed = std::move(without);
        continue;
      }
      kept.variables.emplace_back(name, lasting_value(name, value, needed));
    }
    ++at;
  }
  if (kept.variables == remembered_.variables) return;
  remembered_ = std::move(kept);
  save();
}

void BuildChoices::save() const {
  json::OrderedTree record{{"v", 1}, {"package", package_.identity()}, {"base", base_}};
  json::OrderedTree& variables = record["variables"] = json::OrderedTree::object();
  for (const auto& [name, value] : remembered_.variables) variables[name] = value;
  make_private_folder(file_.parent_path());
  rewrite_file(file_, json::serialize(record) + "\n");
}

}  // namespace box::profiles
