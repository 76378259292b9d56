#include "profiles/uv_settings.hpp"

#include <fmt/format.h>

#include <cctype>
#include <vector>

#include "base/error.hpp"
#include "base/text/syntax_tree.hpp"

namespace box::profiles {
namespace {

using syntax::Value;

// An earlier file overrides a later one.
std::vector<Path> uv_toml_files(const Environment& environment) {
  if (const std::string named = environment.get("UV_CONFIG_FILE"); !named.empty()) return {named};
  if (is_switched_on(environment.get("UV_NO_CONFIG"))) return {};
  const Path user = environment.config_home() / "uv/uv.toml";
  for (const Path& folder : environment.config_dirs()) {
    if (exists(status_of(folder / "uv/uv.toml"))) return {user, folder / "uv/uv.toml"};
  }
  return {user, "/etc/uv/uv.toml"};
}

std::string escaped_for_url(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += is_made_of({&c, 1}, "._-") ? std::string(1, c)
                                          : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return escaped;
}

// Gathers uv's settings from its variables and files, in uv's own order of precedence.
class UvReader {
 public:
  explicit UvReader(const Environment& environment) : environment_(environment) {
    for (const Path& file : uv_toml_files(environment))
      files_.push_back(
          syntax::parse_config(read_file(file).value_or(""), syntax::Syntax::toml, file));
  }

  // The older `index-url` and `extra-index-url` rank below every `index`, wherever each is set.
  UvSettings read() {
    for (const std::string& index : split_at_spaces(environment_.get("UV_DEFAULT_INDEX")))
      add_written_index(index, true);
    for (const std::string& index : split_at_spaces(environment_.get("UV_INDEX")))
      add_written_index(index, false);
    settings_.default_is_from_variable = !settings_.default_index.empty();
    for (const Value& file : files_) {
      if (const Value* indexes = file.find("index")) {
        for (const Value& index : indexes->children) add_index_table(index);
      }
    }
    append(settings_.indexes, list("UV_EXTRA_INDEX_URL", "extra-index-url"));
    if (settings_.default_index.empty()) {
      settings_.default_index = text("UV_INDEX_URL", "index-url");
      settings_.default_is_from_variable = !environment_.get("UV_INDEX_URL").empty();
    }
    settings_.find_links = list("UV_FIND_LINKS", "find-links", ",");
    settings_.insecure_hosts = list("UV_INSECURE_HOST", "allow-insecure-host");
    settings_.constraint_files =
        split_at_spaces(environment_.get("UV_CONSTRAINT") + " " + environment_.get("UV_OVERRIDE"));
    settings_.exclude_newer = text("UV_EXCLUDE_NEWER", "exclude-newer");
    settings_.no_index = is_switched_on(text("", "no-index"));
    settings_.no_build = is_switched_on(text("UV_NO_BUILD", "no-build"));
    settings_.best_match = text("UV_INDEX_STRATEGY", "index-strategy") == "unsafe-best-match";
    return settings_;
  }

 private:
  std::string text(std::string_view variable, std::string_view key) const {
    std::string value = environment_.get(variable);
    for (const Value& file : files_) {
      if (value.empty()) value = file.text_at(key);
    }
    return value;
  }

  Strings list(std::string_view variable, std::string_view key,
               std::string_view separator = " ") const {
    Strings items = split_at_spaces(replace_all(environment_.get(variable), separator, " "));
    for (const Value& file : files_) {
      const Value* member = file.find(key);
      if (member == nullptr) continue;
      if (member->kind == Value::Kind::text) items.push_back(member->text);
      for (const Value& item : member->children) items.push_back(item.text);
    }
    return items;
  }

  // A variable has URL or NAME=URL.
  void add_written_index(const std::string& written, bool is_default) {
    const auto [name, url] = cut(written, '=');
    const bool is_named = !url.empty() && is_made_of(name, "._-");
    add_index(std::string(is_named ? name : ""), std::string(is_named ? url : written), is_default);
  }

  void add_index_table(const Value& index) {
    const bool is_default = index.text_at("default") == "true";
    const bool is_explicit = index.text_at("explicit") == "true";
    // An explicit index only serves the packages that a project pins to it.
    if (is_explicit && !is_default) return;
    if (is_explicit || index.text_at("format") == "flat" || index.text_at("url").empty())
      throw UsageError(
          "your uv.toml has an index that is flat, has no url, or is both explicit and the "
          "default. A build can't use that; set UV_CONFIG_FILE to a file without it");
    add_index(index.text_at("name"), index.text_at("url"), is_default);
  }

  // The first index of a name hides the later ones, and so does the first default.
  void add_index(const std::string& name, const std::string& url, bool is_default) {
    if (!name.empty() && has(names_, name)) return;
    names_.push_back(name);
    if (!is_default) {
      settings_.indexes.push_back(with_login(name, url));
    } else if (settings_.default_index.empty()) {
      settings_.default_index = with_login(name, url);
    }
  }

  std::string with_login(const std::string& name, std::string url) const {
    std::string prefix = "UV_INDEX_";
    for (const char c : name)
      prefix += is_made_of({&c, 1}, "") ? static_cast<char>(std::toupper(c)) : '_';
    const std::string user = environment_.get(prefix + "_USERNAME");
    const std::string password = environment_.get(prefix + "_PASSWORD");
    const size_t scheme = url.find("://");
    if ((user + password).empty() || scheme == std::string::npos) return url;
    const size_t host = scheme + 3;
    const size_t at_sign = url.substr(0, url.find('/', host)).rfind('@');
    return url.replace(host, at_sign == std::string::npos ? 0 : at_sign + 1 - host,
                       escaped_for_url(user) + ":" + escaped_for_url(password) + "@");
  }

  const Environment& environment_;
  std::vector<Value> files_;
  Strings names_;
  UvSettings settings_;
};

}  // namespace

UvSettings UvSettings::read(const Environment& environment) {
  return UvReader(environment).read();
}

Strings split_at_spaces(std::string_view list) {
  Strings items = split(replace_all(replace_all(list, "\n", " "), "\t", " "), ' ');
  std::erase(items, "");
  return items;
}

bool is_switched_on(std::string_view value) {
  return has({"1", "y", "yes", "t", "true", "on"}, lower(value));
}

}  // namespace box::profiles
