#include "profiles/pip_settings.hpp"

#include <fmt/format.h>

#include <vector>

#include "base/error.hpp"
#include "base/os/system.hpp"
#include "base/text/text.hpp"

namespace box::profiles {
namespace {

using PipSections = std::map<std::string, PipSettings>;

std::string pip_option_name(std::string_view written) {
  const std::string name =
      replace_all(lower(written.substr(written.starts_with("--") ? 2 : 0)), "_", "-");
  return name == "pypi-url" ? "index-url" : name;
}

// This is the syntax of Python's configparser: a key ends at the first = or :, and a line that is
// indented further than the key continues its value.
PipSections parse_pip_conf(std::string_view text, const Path& file) {
  PipSections sections;
  PipSettings* section = nullptr;
  std::string* value = nullptr;
  size_t key_indent = 0;
  size_t number = 0;
  for (const std::string& line : split(without_byte_order_mark(text), '\n')) {
    ++number;
    const std::string_view words = trim(line);
    if (words.empty() || words.starts_with('#') || words.starts_with(';')) continue;
    const size_t indent = line.find_first_not_of(" \t");
    const size_t separator = words.find_first_of("=:");
    if (value != nullptr && indent > key_indent) {
      value->append(value->empty() ? "" : " ").append(words);
    } else if (words.starts_with('[') && contains(words, "]")) {
      section = &sections[std::string(cut(words.substr(1), ']').first)];
      value = nullptr;
    } else if (section != nullptr && separator != std::string_view::npos) {
      value = &(*section)[pip_option_name(trim(words.substr(0, separator)))];
      *value = trim(words.substr(separator + 1));
      key_indent = indent;
    } else {
      throw UsageError(
          fmt::format("{}:{}: pip can't read this line; write KEY = VALUE under [global]",
                      file.string(), number));
    }
  }
  const PipSettings defaults = sections["DEFAULT"];
  for (auto& named : sections) named.second.insert(defaults.begin(), defaults.end());
  return sections;
}

// A later file overrides an earlier one.
std::vector<Path> pip_conf_files(const Environment& environment) {
  const Path named = environment.get("PIP_CONFIG_FILE");
  if (named == "/dev/null") return {};
  std::vector<Path> files;
  for (const Path& folder : environment.config_dirs()) files.push_back(folder / "pip/pip.conf");
  files.emplace_back(kIsMacOs ? "/Library/Application Support/pip/pip.conf" : "/etc/pip.conf");
  if (exists(status_of(named))) {
    files.push_back(named);
  } else {
    files.push_back(environment.home() / ".pip/pip.conf");
    const Path on_mac = environment.home() / "Library/Application Support/pip";
    const bool uses_library = kIsMacOs && is_directory(status_of(on_mac));
    files.push_back((uses_library ? on_mac : environment.config_home() / "pip") / "pip.conf");
  }
  return files;
}

}  // namespace

PipSettings read_pip_settings(const Environment& environment) {
  PipSections sections;
  for (const Path& file : pip_conf_files(environment)) {
    for (const auto& [name, section] : parse_pip_conf(read_file(file).value_or(""), file)) {
      for (const auto& [key, value] : section) sections[name][key] = value;
    }
  }
  PipSettings variables;
  for (const auto& [name, value] : environment.variables) {
    if (name.starts_with("PIP_"))
      variables[pip_option_name(name.substr(4))] = trim(replace_all(value, "\n", " "));
  }
  PipSettings settings;
  for (const PipSettings& layer : {sections["global"], sections["install"], variables}) {
    for (const auto& [key, value] : layer) {
      if (!value.empty()) settings[key] = value;
    }
  }
  return settings;
}

}  // namespace box::profiles
