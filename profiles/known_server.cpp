#include "profiles/known_server.hpp"

#include "base/text/yaml.hpp"
#include "profiles/data.hpp"

namespace box::profiles {

std::optional<KnownServer> KnownServer::find(const std::string& identity) {
  static const auto all =
      yaml::Node::parse(files_under("known/").at("servers.yaml"), "known/servers.yaml");
  const yaml::Node& entry = all[identity];
  if (!entry.present()) return std::nullopt;
  entry.allow_only({"hosts", "ignored-hosts", "project", "options", "apt", "args", "unless",
                    "latest-args", "latest-with", "lazy", "uses-roots", "home-files", "note",
                    "unfit-with", "unfit", "host-of-entry", "keys", "edits-files"});
  const yaml::Node& project = entry["project"];
  KnownServer known{
      .hosts = entry["hosts"].texts(),
      .ignored_hosts = entry["ignored-hosts"].texts(),
      .project = static_cast<ProjectAccess>(project ? project.one_of({"none", "ro", "rw"}) : 0),
      .options = entry["options"].texts(),
      .apt = entry["apt"].texts(),
      .args = entry["args"].texts(),
      .unless = entry["unless"].texts(),
      .latest_args = entry["latest-args"].texts(),
      .latest_with = entry["latest-with"].texts(),
      .needs_host_of_entry = entry["host-of-entry"] && entry["host-of-entry"].flag(),
      .edits_files = entry["edits-files"] && entry["edits-files"].flag(),
      .may_be_lazy = !entry["lazy"] || entry["lazy"].flag(),
      .uses_roots = entry["uses-roots"] && entry["uses-roots"].flag(),
      .note = entry["note"].text_or(""),
      .unfit_with = entry["unfit-with"].texts(),
      .why_unfit = entry["unfit"].text_or("")};
  for (const yaml::Node& file : entry["home-files"].members())
    known.home_files[file.key()] = file.text();
  for (const yaml::Node& key : entry["keys"].items()) {
    key.allow_only({"names", "to", "or-to", "in"});
    known.keys.push_back({key["names"].texts(),
                          key["to"].present() ? key["to"].texts() : known.hosts,
                          key["or-to"].texts(), key["in"].texts()});
  }
  return known;
}

}  // namespace box::profiles
