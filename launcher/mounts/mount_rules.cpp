#include "launcher/mounts/mount_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/os/system.hpp"
#include "launcher/docker/engine.hpp"
#include "launcher/mounts/host_paths.hpp"

namespace box::launcher {
namespace {

using Rule = MountRules::Sensitive::Rule;

struct KnownPaths {
  std::string_view name;
  Rule rule;
  // Spaces part them, and %20 is a space in a name. A relative one starts in the home folder.
  std::string_view paths;
};

constexpr std::array kKnownPaths{
    KnownPaths{"your SSH keys", Rule::keep_out, ".ssh"},
    KnownPaths{"your AWS keys", Rule::keep_out, ".aws"},
    KnownPaths{"your GnuPG keys", Rule::keep_out, ".gnupg"},
    KnownPaths{"the engine's settings", Rule::keep_out, ".docker .config/containers"},
    KnownPaths{"the engine's images and containers", Rule::keep_out,
               ".local/share/containers .local/share/docker /var/lib/containers /var/lib/docker"},
    KnownPaths{"your cloud and cluster logins", Rule::keep_out,
               ".kube .azure .oci .config/gcloud .terraform.d .vault-token"},
    KnownPaths{"your saved passwords and tokens", Rule::keep_out,
               ".netrc .git-credentials .config/git/credentials .config/gh .config/glab-cli .npmrc "
               ".pypirc .cargo/credentials.toml .gem/credentials .pgpass .password-store "
               ".local/share/keyrings .local/share/kwalletd"},
    KnownPaths{"your browser's logins", Rule::keep_out,
               ".mozilla .config/google-chrome .config/chromium .config/microsoft-edge "
               ".config/BraveSoftware"},
    KnownPaths{"the host's processes", Rule::keep_out, "/proc"},
    KnownPaths{"your shell's start-up files", Rule::read_only,
               ".profile .bashrc .bash_profile .bash_login .zshenv .zprofile .zshrc .config/fish"},
    KnownPaths{"your git's settings", Rule::read_only, ".gitconfig .config/git"},
    KnownPaths{"programs that you run", Rule::read_only, "bin .local/bin .cargo/bin"},
    KnownPaths{"what your login starts", Rule::read_only,
               ".config/autostart .config/systemd .config/environment.d .local/share/systemd "
               ".local/share/applications"},
    KnownPaths{"the system's programs and settings", Rule::read_only,
               "/etc /boot /sys /bin /sbin /lib /usr/bin /usr/sbin /usr/lib /usr/local/bin "
               "/usr/local/sbin /usr/local/lib /var/spool/cron"},
};

// People keep their own work in ~/Library too, such as in iCloud Drive, so it is not all refused.
constexpr std::array kMacPaths{
    KnownPaths{"the root folder", Rule::not_over, "/System/Volumes/Data"},
    KnownPaths{"a second way to every file", Rule::keep_out, "/.vol /.nofollow /.resolve"},
    KnownPaths{"your apps' data", Rule::not_over, "Library/Application%20Support"},
    KnownPaths{"your keychains", Rule::keep_out, "Library/Keychains /Library/Keychains"},
    KnownPaths{"the private data of your apps, such as Docker Desktop", Rule::keep_out,
               "Library/Containers Library/Group%20Containers"},
    KnownPaths{"the engine's images and containers", Rule::keep_out,
               "OrbStack Library/Application%20Support/rancher-desktop"},
    KnownPaths{"your mail, messages and accounts", Rule::keep_out,
               "Library/Mail Library/Messages Library/Accounts"},
    KnownPaths{"your browser's logins", Rule::keep_out,
               "Library/Safari Library/Cookies Library/HTTPStorages "
               "Library/Application%20Support/Google/Chrome Library/Application%20Support/Chromium "
               "Library/Application%20Support/Firefox Library/Application%20Support/BraveSoftware "
               "Library/Application%20Support/Microsoft%20Edge Library/Application%20Support/Arc"},
    KnownPaths{"what your login starts", Rule::read_only,
               "Library/LaunchAgents Library/Preferences Library/Services Library/Scripts "
               "Library/Application%20Scripts"},
    KnownPaths{"programs that you run", Rule::read_only,
               "Applications /Applications /opt/homebrew /opt/local /opt/podman /usr/local/Cellar "
               "/usr/local/Homebrew /usr/local/opt"},
    KnownPaths{"the system's programs and settings", Rule::read_only, "/Library /System"},
};

// Returns each place where one of the known paths may be.
std::set<Path> places_of(std::string_view path) {
  if (path.starts_with('/')) return {path};
  std::set<Path> places;
  for (const Path& home : {home_folder(), account_home_folder()}) {
    if (!home.empty()) places.insert(home / path);
  }
  constexpr std::string_view kConfig = ".config/";
  constexpr std::string_view kData = ".local/share/";
  if (path.starts_with(kConfig))
    places.insert(settings_folder().parent_path() / path.substr(kConfig.size()));
  if (path.starts_with(kData))
    places.insert(data_folder().parent_path() / path.substr(kData.size()));
  return places;
}

// Also by identity: a bind mount or a file system that ignores case gives a folder a second name.
bool lies_in(const Path& inner, const Path& outer) {
  if (is_within(inner, outer)) return true;
  if (!exists(status_of(outer))) return false;
  for (Path above = inner; above.has_relative_path(); above = above.parent_path()) {
    std::error_code ignored;
    if (std::filesystem::equivalent(above, outer, ignored)) return true;
  }
  return false;
}

// Returns an empty text if the two are apart.
std::string_view relation(const Path& source, const MountRules::Sensitive& sensitive) {
  const ResolvedPath resolved = resolve_on_host(sensitive.path);
  if (resolved.end.empty()) return "";
  if (lies_in(resolved.end, source)) return lies_in(source, resolved.end) ? "is" : "holds";
  if (sensitive.rule != Rule::not_over && lies_in(source, resolved.end)) return "lies in";
  // The server could point such a link somewhere else.
  const auto inside = [&](const Path& link) { return lies_in(link.parent_path(), source); };
  return std::ranges::any_of(resolved.links, inside) ? "holds a link to" : "";
}

std::string_view advice_for(Rule rule) {
  if (rule == Rule::never)
    return "reach. Choose another folder, or move the state with MCP_BOX_HOME";
  if (rule == Rule::read_only)
    return "change. Mount it read-only, or accept the risk with --unsafe-mount";
  return "reach. Choose another folder, or accept the risk with --unsafe-mount";
}

}  // namespace

MountRules MountRules::for_this_user(bool unsafe, const std::vector<Path>& client_settings) {
  std::vector<Sensitive> sensitive{{"/", "the root folder", Rule::not_over}};
  for (const Path& home : {home_folder(), account_home_folder()}) {
    if (!home.empty()) sensitive.push_back({home, "your home folder", Rule::not_over});
  }
  sensitive.push_back({state_folder(), "mcp-box's state", Rule::never});
  sensitive.push_back({settings_folder(), "mcp-box's settings", Rule::keep_out});
  for (const Path& socket : engine_sockets()) {
    sensitive.push_back({socket, "the engine's socket", Rule::keep_out});
  }
  const auto add = [&](const KnownPaths& known) {
    for (const std::string& path : split(known.paths, ' ')) {
      for (const Path& place : places_of(percent_decoded(path)))
        sensitive.push_back({place, std::string(known.name), known.rule});
    }
  };
  std::ranges::for_each(kKnownPaths, add);
  if (kIsPortableBuild) std::ranges::for_each(kMacPaths, add);
  // Clients keep work trees and workspaces inside their folders, and those may be mounted.
  for (const Path& path : client_settings)
    sensitive.push_back({path, "a client's settings", Rule::not_over});
  for (const auto& [variable, name] : {std::pair{"SSH_AUTH_SOCK", "your SSH agent"},
                                       {"XDG_RUNTIME_DIR", "your login's sockets"}}) {
    if (const Path path = environment(variable); path.is_absolute())
      sensitive.push_back({path, name, Rule::not_over});
  }
  return {std::move(sensitive), unsafe};
}

Path MountRules::check(const Path& absolute, std::string_view what, bool writable) const {
  Path source = follow_links(absolute).end;
  const std::string& name = source.native();
  if (!is_mountable(source)) {
    throw UsageError(fmt::format(
        "{}: the engine can't mount '{}', whose name is not one line of UTF-8; rename it", what,
        name));
  }
  for (const Sensitive& sensitive : sensitive_) {
    if (unsafe_ && sensitive.rule != Rule::never) continue;
    if (!writable && sensitive.rule == Rule::read_only) continue;
    const std::string_view how = relation(source, sensitive);
    if (how.empty()) continue;
    throw UsageError(fmt::format("{}: {} {} {} ({}), which a server must not {}", what, name, how,
                                 sensitive.name, sensitive.path.string(),
                                 advice_for(sensitive.rule)));
  }
  return source;
}

void refuse_planted_link(const Path& path, const Path& workspace, std::string_view what) {
  if (workspace.empty() || path.empty()) return;
  const ResolvedPath resolved = follow_links(path);
  for (const Path& link : resolved.links) {
    if (!is_within(link, workspace) || is_within(resolved.end, workspace)) continue;
    throw UsageError(
        fmt::format("{}: the link {} leads out of the workspace, and a server could have made it. "
                    "If you mean {}, name that",
                    what, link.string(), resolved.end.string()));
  }
}

}  // namespace box::launcher
