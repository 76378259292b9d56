#include "launcher/mounts/git.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/loop/child.hpp"
#include "base/os/paths.hpp"
#include "base/os/programs.hpp"
#include "base/os/system.hpp"
#include "launcher/mounts/host_paths.hpp"

namespace box::launcher {
namespace {

namespace fs = std::filesystem;

constexpr Milliseconds kGitLimit{5000};

// Without Apple's developer tools, /usr/bin/git only opens a window that offers to install them.
bool is_apples_stub(const Path& git) {
  const auto is_there = [](const Path& path) { return exists(status_of(path)); };
  return kIsMacOs && git == "/usr/bin/git" && environment("DEVELOPER_DIR").empty() &&
         !is_there("/Library/Developer/CommandLineTools/usr/bin/git") &&
         !is_there("/Applications/Xcode.app") && !is_there("/var/db/xcode_select_link");
}

std::optional<Path> find_git() {
  for (const Path folder : program_folders()) {
    if (is_program(folder / "git") && !is_apples_stub(folder / "git")) return folder / "git";
  }
  return std::nullopt;
}

std::string ask_git(const Path& workspace, const Strings& arguments) {
  const bool linked = is_symlink(link_status_of(workspace / ".git"));
  const Captured answer = run_git(linked ? "/" : workspace, arguments, kGitLimit);
  return answer.status == 0 ? std::string(trim(answer.out)) : "";
}

std::string worktree_warning(const Spec& spec, const Path& workspace) {
  if (!is_regular_file(link_status_of(workspace / ".git"))) return "";
  std::error_code ignored;
  const std::string text = fs::file_size(workspace / ".git", ignored) < 4096
                               ? read_file(workspace / ".git").value_or("")
                               : "";
  const Path own = tidy(workspace / trim(cut(text, ':').second));
  if (own.parent_path().filename() != "worktrees") return "";
  const Path history = own.parent_path().parent_path();
  const auto shows = [&](const Mount& mount) { return is_within(history, mount.target); };
  if (std::ranges::any_of(spec.mounts, shows)) return "";
  return "the workspace is a linked worktree; for its history, add " +
         shell_line({"--mount", fmt::format("{0}:{0}", history.string())});
}

}  // namespace

// A server may have written this repository's settings. The commands that we use run no hook or
// filter, but reading the index would start a monitor, or a fetch in a partial clone.
Captured run_git(const Path& folder, const Strings& arguments, Milliseconds limit) {
  const auto git = find_git();
  if (!git) return {.status = 1};
  Command command{{*git, "-C", folder, "-c", "core.fsmonitor=", "--literal-pathspecs"},
                  {"HOME=" + home_folder().string(), "GIT_ALLOW_PROTOCOL=none"}};
  append(command.words, arguments);
  return capture(command, limit);
}

std::vector<Variable> git_identity(const Path& workspace) {
  std::vector<Variable> variables;
  for (const std::string part : {"NAME", "EMAIL"}) {
    const std::string value = ask_git(workspace, {"config", "--get", "user." + lower(part)});
    if (value.empty()) continue;
    variables.push_back({"GIT_AUTHOR_" + part, value});
    variables.push_back({"GIT_COMMITTER_" + part, value});
  }
  return variables;
}

Strings git_warnings(const Spec& spec) {
  if (spec.workspace() == nullptr) return {};
  const Path& workspace = spec.workspace()->source;
  Strings warnings{worktree_warning(spec, workspace)};
  Strings hidden;
  for (const GuardedPath& guarded : spec.guarded) {
    if (guarded.hidden) hidden.push_back(guarded.path.lexically_relative(workspace));
  }
  if (!hidden.empty()) {
    hidden.insert(hidden.begin(), {"ls-files", "--"});
    const std::string tracked = ask_git(workspace, hidden);
    if (!tracked.empty()) {
      warnings.push_back(fmt::format(
          "warning: git tracks the hidden {}, so the server can read it in .git; hide .git too",
          cut(tracked, '\n').first));
    }
  }
  std::erase(warnings, "");
  return warnings;
}

}  // namespace box::launcher
