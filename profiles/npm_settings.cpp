#include "profiles/npm_settings.hpp"

#include <nlohmann/json.hpp>

#include "base/json/tree.hpp"
#include "base/os/paths.hpp"
#include "base/text/text.hpp"

namespace box::profiles {
namespace {

// A quoted key or value is JSON. In any other, ; and # start a comment unless they are escaped.
std::string npmrc_word(std::string_view written) {
  std::string_view text = trim(written);
  if (text.size() > 1 && contains("\"'", text.substr(0, 1)) && text.back() == text.front()) {
    if (text.front() == '\'') text = text.substr(1, text.size() - 2);
    const Strings decoded = json::texts_at(json::parse_tree("[" + std::string(text) + "]"), "");
    return text.starts_with('"') && decoded.size() == 1 ? decoded[0] : std::string(text);
  }
  std::string word;
  for (size_t at = 0; at < text.size() && text[at] != ';' && text[at] != '#'; ++at) {
    if (text[at] == '\\' && at + 1 < text.size() && contains("\\;#", text.substr(at + 1, 1))) ++at;
    word += text[at];
  }
  return std::string(trim(word));
}

// ${NAME} is how people keep a token out of the file. ${NAME?} may be unset.
std::string with_variables(std::string_view text, const Environment& environment) {
  std::string expanded;
  for (size_t start = 0; (start = text.find("${")) != std::string_view::npos;) {
    const size_t end = text.find('}', start);
    if (end == std::string_view::npos) break;
    const std::string_view name = text.substr(start + 2, end - start - 2);
    const std::string value = environment.get(cut(name, '?').first);
    const bool stays = value.empty() && !name.ends_with('?');
    expanded.append(text.substr(0, stays ? end + 1 : start)).append(value);
    text.remove_prefix(end + 1);
  }
  return expanded.append(text);
}

NpmSettings npm_variables(const Environment& environment) {
  constexpr std::string_view kPrefix = "npm_config_";
  NpmSettings settings;
  for (const auto& [name, value] : environment.variables) {
    if (name.size() <= kPrefix.size() || !lower(name).starts_with(kPrefix)) continue;
    std::string key = name.substr(kPrefix.size());
    if (!key.starts_with("//")) key = lower(key[0] + replace_all(key.substr(1), "_", "-"));
    settings[key] = with_variables(trim(value), environment);
    if (value.empty()) settings.erase(key);
  }
  return settings;
}

// Returns the file that a program on PATH really is, or an empty path.
Path real_program(const char* name, const Environment& environment) {
  for (const std::string& folder : split(environment.get("PATH"), ':')) {
    if (folder.starts_with('/') && is_regular_file(status_of(Path(folder) / name)))
      return follow_links(Path(folder) / name).end;
  }
  return {};
}

// `lower_ranked` only fills in what `settings` lacks.
NpmSettings on_top_of(NpmSettings settings, NpmSettings lower_ranked) {
  settings.merge(lower_ranked);
  return settings;
}

}  // namespace

NpmSettings parse_npmrc(std::string_view text, const Environment& environment) {
  NpmSettings settings;
  for (const std::string& line :
       split(replace_all(without_byte_order_mark(text), "\r", "\n"), '\n')) {
    // npm takes no setting from a section.
    if (line.starts_with('[') && trim(line).ends_with(']')) break;
    const auto [written_key, written_value] = cut(line, '=');
    const std::string key = with_variables(npmrc_word(written_key), environment);
    if (key.empty() || contains(";#", trim(line).substr(0, 1))) continue;
    const std::string value =
        contains(line, "=") ? with_variables(npmrc_word(written_value), environment) : "true";
    if (key.ends_with("[]")) {
      std::string& list = settings[key.substr(0, key.size() - 2)];
      list.append(list.empty() ? "" : ",").append(value);
    } else {
      settings[key] = value;
    }
  }
  return settings;
}

NpmConfig NpmConfig::read(const Environment& environment) {
  const auto read_npmrc = [&](const Path& file) {
    return file.is_absolute() ? parse_npmrc(read_file(file).value_or(""), environment)
                              : NpmSettings();
  };
  NpmConfig config{.from_variables = npm_variables(environment)};
  // Each file may say where the next one is.
  const auto path_setting = [&](const std::string& key, const Path& usual) {
    const std::string named = config.merged()[key];
    return named.empty() ? usual : environment.expand_path(named);
  };
  const NpmSettings built_in =
      read_npmrc(real_program("npm", environment).parent_path().parent_path() / "npmrc");
  config.from_files = built_in;
  config.user_file = path_setting("userconfig", environment.home() / ".npmrc");
  const NpmSettings user = read_npmrc(config.user_file);
  config.from_files = on_top_of(user, built_in);
  const Path named_prefix = environment.get("PREFIX");
  config.prefix = path_setting(
      "prefix", named_prefix.empty() ? real_program("node", environment).parent_path().parent_path()
                                     : named_prefix);
  NpmSettings global = read_npmrc(path_setting("globalconfig", config.prefix / "etc/npmrc"));
  // These hold on a machine that has no npm, too.
  for (const char* file : {"/usr/local/etc/npmrc", "/usr/etc/npmrc", "/etc/npmrc"})
    global = on_top_of(global, read_npmrc(file));
  config.from_files = on_top_of(user, on_top_of(global, built_in));
  return config;
}

NpmSettings NpmConfig::merged(const NpmSettings& project) const {
  return on_top_of(from_variables, on_top_of(project, from_files));
}

std::vector<Path> npm_project_folders(const Path& folder) {
  std::vector<Path> folders;
  for (Path above = folder; above.has_relative_path(); above = above.parent_path()) {
    const bool is_package = is_regular_file(status_of(above / "package.json"));
    if (folders.empty()) {
      if (is_package || is_directory(status_of(above / "node_modules"))) folders.push_back(above);
    } else if (is_package &&
               contains(read_file(above / "package.json").value_or(""), "\"workspaces\"")) {
      folders.push_back(above);
    }
  }
  if (folders.empty() && !folder.empty()) folders.push_back(folder);
  return folders;
}

}  // namespace box::profiles
