#include "profiles/python_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/json/tree.hpp"
#include "profiles/package.hpp"
#include "profiles/pip_settings.hpp"
#include "profiles/uv_settings.hpp"

namespace box::profiles {
namespace {

// A wheel or a source archive is named PACKAGE-VERSION and more. A single file is a page of links.
bool may_offer(const Path& location, const std::string& package) {
  const std::string start = normalized_name(package) + "-";
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator(location, ignored)) {
    const std::string name = normalized_name(file.path().filename().native());
    if (name.starts_with(start) && name.find_first_of("0123456789", start.size()) == start.size())
      return true;
  }
  return std::filesystem::is_regular_file(location, ignored);
}

// Such a file can name an index with an option, or take a package from a URL or a path.
bool names_a_source(const std::string& constraints) {
  const Strings lines = split(without_byte_order_mark(constraints), '\n');
  return std::any_of(lines.begin(), lines.end(), [](const std::string& line) {
    const std::string_view text = trim(cut(line, '#').first);
    return (text.starts_with('-') && !text.starts_with("--hash")) ||
           text.find_first_of("@/") != std::string_view::npos;
  });
}

// Turns the settings of pip and uv into a fingerprint, and one file for
// recipes/python/uv_runner.py.
class PythonSourceReader {
 public:
  PythonSourceReader(const std::string& package, const Environment& environment)
      : package_(package),
        environment_(environment),
        pip_(read_pip_settings(environment)),
        uv_(UvSettings::read(environment)),
        no_index_(uv_.no_index || is_switched_on(pip_["no-index"])),
        trusted_hosts_(split_at_spaces(pip_["trusted-host"])) {}

  PackageSource read() {
    add_find_links();
    if (no_index_ && source_.refusal.empty()) {
      add_deciding_setting("no-index", {"true"});
    } else {
      add_indexes();
    }
    check_constraints();
    add_deciding_setting(
        "only-binary", uv_.no_build ? Strings{":all:"}
                                    : split_at_spaces(replace_all(pip_["only-binary"], ",", " ")));
    Strings cutoffs{uv_.exclude_newer, pip_["uploaded-prior-to"]};
    std::erase_if(cutoffs, [](const std::string& text) { return text.empty() || text == "false"; });
    add_deciding_setting("exclude-newer", cutoffs);
    append(trusted_hosts_, uv_.insecure_hosts);
    settings_["allow-insecure-host"] = trusted_hosts_;
    settings_["proxy"] = split_at_spaces(pip_["proxy"]);
    if (const std::string cert = pip_["cert"]; !cert.empty())
      source_.files["ca.pem"] = read_file(environment_.expand_path(cert)).value_or("");
    source_.files["uv.json"] = json::serialize(settings_);
    return std::move(source_);
  }

 private:
  // The image's tag covers these settings.
  void add_deciding_setting(const std::string& key, const Strings& values) {
    if (values.empty()) return;
    settings_[key] = values;
    source_.fingerprint +=
        fmt::format("{}={}\n", key, join(strings_of(values, registry_identity), " "));
  }

  // A package comes from the first of these that has it. An empty URL is the public index.
  Strings indexes_in_order() {
    Strings indexes = uv_.indexes;
    append(indexes, split_at_spaces(pip_["extra-index-url"]));
    const std::string pips_default = pip_["index-url"];
    indexes.push_back(uv_.default_index.empty() ? pips_default : uv_.default_index);
    source_.overrides_pip = !pips_default.empty() &&
                            registry_identity(pips_default) != registry_identity(indexes.back());
    if (source_.overrides_pip && !uv_.default_is_from_variable) {
      source_.refusal =
          "uv and pip are set to different indexes, and either may be the private one; set "
          "UV_DEFAULT_INDEX to the one that has this package";
    }
    return indexes;
  }

  void add_indexes() {
    const Strings indexes = indexes_in_order();
    for (const std::string& url : indexes) check_index(url);
    if (indexes != Strings{""}) add_deciding_setting("indexes", indexes);
    if (indexes.size() > 1 && uv_.best_match)
      add_deciding_setting("index-strategy", {"unsafe-best-match"});
  }

  void check_index(const std::string& url) {
    if (!url.empty() && !is_web_url(url)) {
      source_.refusal = fmt::format(
          "your Python index '{}' is not an http or https URL, so a build can't reach it; serve it "
          "over HTTP, or put the server in an image and use docker://",
          without_credentials(url));
    }
  }

  // The install container sees no folder of the user's.
  void add_find_links() {
    Strings locations = split_at_spaces(pip_["find-links"]);
    append(locations, uv_.find_links);
    Strings pages;
    for (const std::string& location : locations) {
      if (is_web_url(location)) {
        pages.push_back(location);
      } else if (no_index_ ||
                 may_offer(environment_.expand_path(location.starts_with("file://")
                                                        ? percent_decoded(location.substr(7))
                                                        : location),
                           package_)) {
        source_.refusal = fmt::format(
            "your find-links setting takes it from {}, which a build can't see; serve that over "
            "HTTP, or put the server in an image and use docker://",
            location);
      }
    }
    add_deciding_setting("find-links", pages);
  }

  void check_constraints() {
    Strings files = split_at_spaces(pip_["constraint"] + " " + pip_["requirement"]);
    append(files, uv_.constraint_files);
    for (const std::string& file : files) {
      if (!is_web_url(file) && !names_a_source(read_file(file).value_or(""))) continue;
      source_.refusal = fmt::format(
          "your constraints in {} may name where packages come from, and a build does not read "
          "them; move any index to pip.conf or uv.toml",
          without_credentials(file));
    }
  }

  const std::string& package_;
  const Environment& environment_;
  PipSettings pip_;
  UvSettings uv_;
  bool no_index_;
  Strings trusted_hosts_;
  json::OrderedTree settings_;  // Each value is a list of texts.
  PackageSource source_;
};

}  // namespace

PackageSource python_source(const std::string& package, const Environment& environment) {
  return PythonSourceReader(package, environment).read();
}

}  // namespace box::profiles
