#include "launcher/git.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/paths.hpp"
#include "launcher/engine.hpp"

namespace box::launcher {
namespace {

namespace fs = std::filesystem;

constexpr Milliseconds kGitLimit{5000};

fs::file_type type_of(const Path& path) {
  std::error_code ignored;
  return fs::symlink_status(path, ignored).type();
}

std::string ask_git(const Path& workspace, const Words& arguments) {
  const auto git = find_program("git");
  if (!git) return "";
  // A server may have written this repository's settings, and a monitor is a command to run.
  const bool linked = type_of(workspace / ".git") == fs::file_type::symlink;
  Command command{
      {*git, "-C", linked ? "/" : workspace, "-c", "core.fsmonitor=", "--literal-pathspecs"},
      {"HOME=" + home_folder().string()}};
  append(command.words, arguments);
  const Captured answer = capture(command, kGitLimit);
  return answer.status == 0 ? std::string(trim(answer.out)) : "";
}

std::string worktree_warning(const Spec& spec, const Path& workspace) {
  if (type_of(workspace / ".git") != fs::file_type::regular) return "";
  std::error_code ignored;
  const std::string text = fs::file_size(workspace / ".git", ignored) < 4096
                               ? read_file(workspace / ".git").value_or("")
                               : "";
  const Path own = tidy(workspace / trim(cut(text, ':').second));
  if (own.parent_path().filename() != "worktrees") return "";
  const Path history = own.parent_path().parent_path();
  const auto shows = [&](const Mount& mount) { return is_within(history, mount.target); };
  if (std::any_of(spec.mounts.begin(), spec.mounts.end(), shows)) return "";
  return "the workspace is a linked worktree; for its history, add " +
         shell_line({"--mount", fmt::format("{0}:{0}", history.string())});
}

}  // namespace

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

Words git_warnings(const Spec& spec) {
  if (spec.workspace() == nullptr) return {};
  const Path& workspace = spec.workspace()->source;
  Words warnings{worktree_warning(spec, workspace)};
  Words hidden;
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
