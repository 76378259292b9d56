#include "launcher/mount_guard.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/paths.hpp"
#include "launcher/engine.hpp"

namespace box::launcher {
namespace {

using Rule = MountGuard::Guarded::Rule;

// Also by identity: a bind mount or a file system that ignores case gives a folder a second name.
bool lies_in(const Path& inner, const Path& outer) {
  if (is_within(inner, outer)) return true;
  for (Path above = inner; above.has_relative_path(); above = above.parent_path()) {
    std::error_code ignored;
    if (std::filesystem::equivalent(above, outer, ignored)) return true;
  }
  return false;
}

// Empty if the two are apart.
std::string_view relation(const Path& source, const MountGuard::Guarded& guarded) {
  const Route route = follow_links(guarded.path);
  if (lies_in(route.end, source)) return lies_in(source, route.end) ? "is" : "holds";
  if (guarded.rule != Rule::not_over && lies_in(source, route.end)) return "lies in";
  // The server could point such a link somewhere else.
  const auto inside = [&](const Path& link) { return lies_in(link.parent_path(), source); };
  return std::any_of(route.links.begin(), route.links.end(), inside) ? "holds a link to" : "";
}

}  // namespace

MountGuard MountGuard::for_this_user(bool unsafe) {
  std::vector<Guarded> guarded{{"/", "the root folder", Rule::not_over}};
  for (const Path& home : {home_folder(), account_home_folder()}) {
    if (home.empty()) continue;
    guarded.push_back({home, "your home folder", Rule::not_over});
    guarded.push_back({home / ".ssh", "your SSH keys", Rule::keep_out});
    guarded.push_back({home / ".aws", "your AWS keys", Rule::keep_out});
    guarded.push_back({home / ".docker", "the engine's settings", Rule::keep_out});
  }
  guarded.push_back({state_folder(), "mcp-box's state", Rule::never});
  guarded.push_back({settings_folder(), "mcp-box's settings", Rule::keep_out});
  for (const Path& socket : engine_sockets()) {
    guarded.push_back({socket, "the engine's socket", Rule::keep_out});
  }
  return {std::move(guarded), unsafe};
}

Path MountGuard::check(const Path& absolute, std::string_view what) const {
  Path source = follow_links(absolute).end;
  const std::string& name = source.native();
  if (name.find_first_of("\r\n") != std::string::npos || !is_valid_utf8(name)) {
    throw UsageError(fmt::format(
        "{}: the engine can't mount '{}', whose name is not one line of UTF-8; rename it", what,
        name));
  }
  for (const Guarded& guarded : guarded_) {
    if (unsafe_ && guarded.rule != Rule::never) continue;
    const std::string_view how = relation(source, guarded);
    if (how.empty()) continue;
    throw UsageError(
        fmt::format("{}: {} {} {} ({}), which a server must not reach. Choose another folder{}",
                    what, name, how, guarded.name, guarded.path.string(),
                    guarded.rule == Rule::never ? ", or move the state with MCP_BOX_HOME"
                                                : ", or accept the risk with --unsafe-mount"));
  }
  return source;
}

void refuse_planted_link(const Path& path, const Path& workspace, std::string_view what) {
  if (workspace.empty() || path.empty()) return;
  const Route route = follow_links(path);
  for (const Path& link : route.links) {
    if (!is_within(link, workspace) || is_within(route.end, workspace)) continue;
    throw UsageError(
        fmt::format("{}: the link {} leads out of the workspace, and a server could have made it. "
                    "If you mean {}, name that",
                    what, link.string(), route.end.string()));
  }
}

}  // namespace box::launcher
