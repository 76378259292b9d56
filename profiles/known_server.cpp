#include "profiles/known_server.hpp"

#include "base/text/yaml.hpp"
#include "profiles/data.hpp"

namespace box::profiles {

std::optional<KnownServer> KnownServer::find(const std::string& identity) {
  static const auto all =
      yaml::Node::parse(files_under("known/").at("servers.yaml"), "known/servers.yaml");
  const yaml::Node& entry = all[identity];
  if (!entry.present()) return std::nullopt;
  entry.allow_only({"hosts", "ignored-hosts", "options", "args", "home-files", "note", "unfit"});
  KnownServer known{.hosts = entry["hosts"].texts(),
                    .ignored_hosts = entry["ignored-hosts"].texts(),
                    .options = entry["options"].texts(),
                    .args = entry["args"].texts(),
                    .note = entry["note"].text_or(""),
                    .why_unfit = entry["unfit"].text_or("")};
  for (const yaml::Node& file : entry["home-files"].members())
    known.home_files[file.key()] = file.text();
  return known;
}

}  // namespace box::profiles
