#include "launcher/mirrors.hpp"

#include <fmt/format.h>

#include <map>

#include "base/error.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "launcher/certificates.hpp"

namespace box::launcher {
namespace {

using Settings = std::map<std::string, std::string>;

// Both tools read `key = value` lines. An indented line continues a value of pip's.
void read_settings(const Path& file, Settings& settings) {
  std::string key;
  for (const std::string& line :
       split(replace_all(read_file(file).value_or(""), kByteOrderMark, ""), '\n')) {
    const std::string_view text = trim(line);
    if (text.empty() || contains("#;[", text.substr(0, 1))) continue;
    if (contains(" \t", line.substr(0, 1)) && !key.empty() &&
        !contains(cut(text, ':').first, "=")) {
      settings[key].append(" ").append(text);
      continue;
    }
    const auto [name, value] = cut(text, '=');
    key = trim(name);
    settings[key] = trim(value);
  }
}

void read_variable(const char* variable, const std::string& key, Settings& settings) {
  if (std::string value = environment(variable); !value.empty()) settings[key] = std::move(value);
}

// npm expands ${NAME}, which is how people keep a token out of the file.
std::string expanded(std::string_view text) {
  const size_t start = text.find("${");
  if (start == std::string_view::npos) return std::string(text);
  const auto [name, rest] = cut(text.substr(start + 2), '}');
  return std::string(text.substr(0, start)) +
         environment(std::string(cut(name, '?').first).c_str()) + expanded(rest);
}

Settings npm_settings() {
  Settings settings;
  const std::string named = environment("NPM_CONFIG_USERCONFIG");
  for (const Path& file : {Path("/etc/npmrc"), Path("/usr/etc/npmrc"), Path("/usr/local/etc/npmrc"),
                           named.empty() ? home_folder() / ".npmrc" : Path(named)}) {
    read_settings(file, settings);
  }
  read_variable("npm_config_registry", "registry", settings);
  read_variable("NPM_CONFIG_REGISTRY", "registry", settings);
  std::erase_if(settings, [](const auto& setting) {
    const std::string& key = setting.first;
    return !key.starts_with("//") && !key.ends_with("registry") &&
           !has({"cafile", "proxy", "https-proxy", "noproxy", "strict-ssl"}, key);
  });
  for (auto& setting : settings) setting.second = expanded(setting.second);
  return settings;
}

Settings pip_settings() {
  Settings found;
  for (const Path& file :
       {Path("/etc/pip.conf"), home_folder() / ".pip/pip.conf",
        settings_folder().parent_path() / "pip/pip.conf", Path(environment("PIP_CONFIG_FILE"))}) {
    read_settings(file, found);
  }
  Settings settings;
  for (const auto& [spelled, value] : found) {
    const std::string key = replace_all(spelled, "_", "-");
    if (has({"index-url", "extra-index-url", "trusted-host", "proxy", "cert"}, key))
      settings[key] = value;
  }
  for (const char* variable : {"PIP_INDEX_URL", "UV_INDEX_URL", "UV_DEFAULT_INDEX"}) {
    read_variable(variable, "index-url", settings);
  }
  read_variable("PIP_EXTRA_INDEX_URL", "extra-index-url", settings);
  read_variable("PIP_TRUSTED_HOST", "trusted-host", settings);
  return settings;
}

}  // namespace

profiles::Files host_files(const std::string& runtime, const Path& ca_cert) {
  const bool node = runtime == "node";
  Settings settings = node ? npm_settings() : pip_settings();
  profiles::Files files;
  if (!ca_cert.empty()) files["ca.pem"] = read_certificates(ca_cert, "--ca-cert");
  if (const auto named = settings.extract(node ? "cafile" : "cert")) {
    files["ca.pem"] += read_file(replace_all(named.mapped(), "\"", "")).value_or("");
  }
  std::string& text = files[node ? "npmrc" : "pip.conf"];
  if (!node) text = "[global]\n";
  for (const auto& [key, value] : settings) text += fmt::format("{}={}\n", key, value);
  return files;
}

}  // namespace box::launcher
