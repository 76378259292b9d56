#include "launcher/docker/protections.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text/units.hpp"
#include "launcher/docker/run_command.hpp"
#include "launcher/image/image.hpp"
#include "launcher/init/protocol.hpp"

namespace box::launcher {
namespace {

std::string yes_or_no(bool yes) {
  return yes ? "yes" : "no";
}

// Null, zero and a negative number all mean none.
std::string limit(json::View number, double unit = 1) {
  const double value = parse_decimal(number.raw()).value_or(0) / unit;
  return value > 0 ? fmt::format("{:.15g}", value) : "none";
}

std::string pids_limit(json::View number) {
  return number.count() == kUnlimitedPids ? "none" : limit(number);
}

std::string capabilities(json::View container) {
  // Podman lists what is left; Docker repeats what it was asked.
  const json::View host = container["HostConfig"];
  const bool listed = static_cast<bool>(container["BoundingCaps"]);
  Strings left = (listed ? container["BoundingCaps"] : host["CapAdd"]).texts();
  if (!listed && !has(host["CapDrop"].texts(), "ALL")) left.emplace_back("the engine's defaults");
  if (host["Privileged"].is_true()) left.emplace_back("privileged");
  return left.empty() ? "none" : join(left, " ");
}

std::string network(json::View container) {
  // A network can be connected to a running container.
  Strings names;
  for (const json::Item& item : container["NetworkSettings"]["Networks"].items())
    names.push_back(item.key.text());
  const bool none = container["HostConfig"]["NetworkMode"].equals("none") &&
                    (names.empty() || names == Strings{"none"});
  return none ? "none" : "bridge";
}

std::string listed(Strings words) {
  std::sort(words.begin(), words.end());
  return words.empty() ? "none" : join(words, " ");
}

std::string wanted_mounts(json::View launch) {
  Strings mounts;
  for (const json::Item& mount : launch["mounts"].items()) {
    mounts.push_back(mount.value["target"].text() + ":" + mount.value["mode"].text());
  }
  return listed(mounts);
}

std::string found_mounts(json::View container) {
  Strings mounts;
  for (const json::Item& item : container["Mounts"].items()) {
    const std::string target = item.value["Destination"].text();
    const bool writable = item.value["RW"].is_true();
    const bool ours = !writable && (target.starts_with("/etc/") || target == init::kFolder) &&
                      contains(item.value["Source"].text(), container["Name"].text());
    if (!ours && !item.value["Type"].equals("tmpfs"))
      mounts.push_back(target + (writable ? ":rw" : ":ro"));
  }
  return listed(mounts);
}

}  // namespace

std::vector<Protection> check_protections(json::View start, json::View launch,
                                          json::View container) {
  const json::View host = container["HostConfig"];
  const json::View limits = start["limits"];
  return {
      {"image", launch["image"].text(), whole_image_id(container["Image"].text())},
      {"read-only root", "yes", yes_or_no(host["ReadonlyRootfs"].is_true())},
      {"capabilities", "none", capabilities(container)},
      {"no new privileges", "yes",
       yes_or_no(has(host["SecurityOpt"].texts(), "no-new-privileges"))},
      {"user", launch["user"].text(), container["Config"]["User"].text()},
      {"network", start["network"].equals("bridge") ? "bridge" : "none", network(container)},
      {"memory", limit(limits["memory"]), limit(host["Memory"])},
      {"cpus", limit(limits["cpus"]), limit(host["NanoCpus"], 1e9)},
      {"pids", pids_limit(limits["pids"]), pids_limit(host["PidsLimit"])},
      {"engine's log", "none", host["LogConfig"]["Type"].text()},
      {"mounts", wanted_mounts(launch), found_mounts(container)},
  };
}

}  // namespace box::launcher
