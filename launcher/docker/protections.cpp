#include "launcher/docker/protections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/os/paths.hpp"
#include "base/os/time_zone.hpp"
#include "launcher/docker/init_volumes.hpp"
#include "launcher/docker/run_command.hpp"
#include "launcher/image/image.hpp"
#include "launcher/init/protocol.hpp"

namespace box::launcher {
namespace {

using json::at, json::text_at, json::texts_at, json::Tree;

// Null, zero and a negative number all mean none.
std::string limit(const Tree& number, double unit = 1) {
  const double value = number.is_number() ? number.get<double>() / unit : 0;
  return value > 0 ? fmt::format("{:.15g}", value) : "none";
}

std::string pids_limit(const Tree& number) {
  return number == kUnlimitedPids ? "none" : limit(number);
}

std::string capabilities(const Tree& container) {
  // Podman lists what is left; Docker repeats what it was asked.
  const bool lists_left = container.contains("BoundingCaps");
  Strings left = texts_at(container, lists_left ? "/BoundingCaps" : "/HostConfig/CapAdd");
  if (!lists_left && !has(texts_at(container, "/HostConfig/CapDrop"), "ALL"))
    left.emplace_back("the engine's defaults");
  if (at(container, "/HostConfig/Privileged") == true) left.emplace_back("privileged");
  return left.empty() ? "none" : join(left, " ");
}

std::string network(const Tree& container) {
  // A network can be connected to a running container.
  const Tree& connected = at(container, "/NetworkSettings/Networks");
  const bool has_others = connected.size() > connected.count("none");
  return at(container, "/HostConfig/NetworkMode") == "none" && !has_others ? "none" : "bridge";
}

std::string listed(Strings words) {
  std::ranges::sort(words);
  return words.empty() ? "none" : join(words, " ");
}

std::string wanted_mounts(const Tree& launch) {
  Strings mounts;
  for (const Tree& mount : at(launch, "/mounts"))
    mounts.push_back(text_at(mount, "/target") + ":" + text_at(mount, "/mode"));
  return listed(mounts);
}

std::string found_mounts(const Tree& launch, const Tree& container) {
  Strings mounts;
  for (const Tree& mount : at(container, "/Mounts")) {
    const std::string target = text_at(mount, "/Destination");
    const bool writable = at(mount, "/RW") == true;
    const bool is_our_file = (target.starts_with("/etc/") || target == init::kFolder) &&
                             contains(text_at(mount, "/Source"), text_at(container, "/Name"));
    const bool is_our_volume = (target == "/etc" || target == init::kFolder) &&
                               text_at(mount, "/Name").starts_with(kVolumePrefix);
    const bool ours = !writable && (is_our_file || is_our_volume);
    const bool is_time_zone = !writable && is_within(target, kZoneFolder);
    if (!ours && !is_time_zone && at(mount, "/Type") != "tmpfs")
      mounts.push_back(target + (writable ? ":rw" : ":ro"));
  }
  // A folder may be hidden behind a tmpfs, which Podman lists elsewhere.
  for (const Tree& wanted : at(launch, "/mounts")) {
    const std::string target = text_at(wanted, "/target");
    const auto is_its_tmpfs = [&](const Tree& mount) {
      return at(mount, "/Destination") == target && at(mount, "/Type") == "tmpfs";
    };
    if (at(wanted, "/hidden") == true &&
        (std::ranges::any_of(at(container, "/Mounts"), is_its_tmpfs) ||
         at(container, "/HostConfig/Tmpfs").contains(target)))
      mounts.push_back(target + ":ro");
  }
  return listed(mounts);
}

}  // namespace

std::vector<Protection> check_protections(const Tree& start, const Tree& launch,
                                          const Tree& container) {
  const Tree& host = at(container, "/HostConfig");
  return {
      {"image", text_at(launch, "/image"), whole_image_id(text_at(container, "/Image"))},
      {"read-only root", "yes", at(host, "/ReadonlyRootfs") == true ? "yes" : "no"},
      {"capabilities", "none", capabilities(container)},
      {"no new privileges", "yes",
       has(texts_at(host, "/SecurityOpt"), "no-new-privileges") ? "yes" : "no"},
      {"user", text_at(launch, "/user"), text_at(container, "/Config/User")},
      {"network", at(start, "/network") == "bridge" ? "bridge" : "none", network(container)},
      {"memory", limit(at(start, "/limits/memory")), limit(at(host, "/Memory"))},
      {"cpus", limit(at(start, "/limits/cpus")), limit(at(host, "/NanoCpus"), 1e9)},
      {"pids", pids_limit(at(start, "/limits/pids")), pids_limit(at(host, "/PidsLimit"))},
      {"engine's log", "none", text_at(host, "/LogConfig/Type")},
      {"mounts", wanted_mounts(launch), found_mounts(launch, container)},
  };
}

}  // namespace box::launcher
