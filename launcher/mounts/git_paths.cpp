#include "launcher/mounts/git_paths.hpp"

#include <utility>

#include "base/os/programs.hpp"
#include "launcher/mounts/git.hpp"
#include "launcher/mounts/host_paths.hpp"

namespace box::launcher {
namespace {

namespace fs = std::filesystem;

// These are the hooks in githooks(5) that run in a work tree.
constexpr std::string_view kHookNames =
    "applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg "
    "commit-msg post-commit pre-rebase post-checkout post-merge pre-push reference-transaction "
    "pre-auto-gc post-rewrite sendemail-validate post-index-change";

// Returns true for the keys of git-config(1) whose value is a command, such as filter.NAME.clean.
bool is_command_setting(std::string_view key) {
  const std::string_view name = key.substr(key.rfind('.') + 1);
  return key.starts_with("alias.") || key.starts_with("pager.") || name.ends_with("command") ||
         name.ends_with("cmd") ||
         has({"askpass", "clean", "difffilter", "driver", "editor", "external", "fsmonitor",
              "gitproxy", "helper", "packobjectshook", "pager", "path", "process", "program",
              "receivepack", "smudge", "textconv", "uploadpack"},
             name);
}

bool is_interpreter(const std::string& word) {
  const std::string name = Path(word).filename();
  return name.starts_with("python") ||
         has({".",    "awk", "bash", "bun",    "dash", "deno", "fish", "java",
              "ksh",  "lua", "make", "node",   "npx",  "perl", "php",  "pwsh",
              "ruby", "sed", "sh",   "source", "tsx",  "uv",   "zsh"},
             name);
}

// Splits at blanks and operators outside quotes. It expands nothing.
Strings shell_words(std::string_view command) {
  Strings words(1);
  char quote = 0;
  for (const char c : command) {
    if (quote != 0 ? c == quote : c == '"' || c == '\'') {
      quote = quote != 0 ? '\0' : c;
    } else if (quote != 0 || !contains(" \t\n;&|()", {&c, 1})) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

Path path_from(const Path& folder, std::string_view value) {
  return value.starts_with("~/") ? home_folder() / value.substr(2) : folder / value;
}

// Collects the paths that one repository's git obeys.
class ObeyedPaths {
 public:
  ObeyedPaths(Path folder, Instant deadline) : folder_(std::move(folder)), deadline_(deadline) {}

  std::optional<std::vector<Path>> find() {
    const Strings places = split(
        ask({"rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-toplevel"}), '\n');
    if (places.size() > 2 && !places[2].empty()) {
      const Path common = folder_ / places[1];
      paths_ = {places[0], common};
      add_hooks(common / "hooks");
      top_ = places[2];
      add_submodules();
    }
    add_settings();
    return timed_out_ ? std::nullopt : std::optional(std::move(paths_));
  }

 private:
  std::string ask(const Strings& arguments) {
    const Milliseconds left = time_until(deadline_);
    Captured answer =
        left.count() > 0 ? run_git(top_, arguments, left) : Captured{.timed_out = true};
    timed_out_ = timed_out_ || answer.timed_out;
    return std::move(answer.out);
  }

  // The index lists them whether or not they are checked out, and a server can't change it.
  void add_submodules() {
    const std::string index = ask({"ls-files", "--stage", "-z"});
    for (std::string_view rest = index; !rest.empty();) {
      const auto [line, after] = cut(rest, '\0');
      if (line.starts_with("160000 ")) paths_.push_back(top_ / cut(line, '\t').second / ".git");
      rest = after;
    }
  }

  void add_settings() {
    const Strings fields = split(ask({"config", "--list", "--show-origin", "-z"}), '\0');
    for (size_t at = 0; at + 1 < fields.size(); at += 2) {
      const auto [kind, origin] = cut(fields[at], ':');
      const auto [key, value] = cut(fields[at + 1], '\n');
      const Path file = top_ / origin;
      if (kind == "file" && (paths_.empty() || paths_.back() != file)) paths_.push_back(file);
      if (!value.empty()) add_setting(key, value, file.parent_path());
    }
  }

  void add_setting(std::string_view key, std::string_view value, const Path& origin_folder) {
    if (key == "include.path" || (key.starts_with("includeif.") && key.ends_with(".path"))) {
      paths_.push_back(path_from(origin_folder, value));
    } else if (key == "core.hookspath") {
      add_hooks(path_from(top_, value));
    } else if (key == "init.templatedir") {
      paths_.push_back(path_from(top_, value));
    } else if (is_command_setting(key)) {
      add_scripts(value);
    }
  }

  void add_hooks(const Path& typed) {
    const Path hooks = resolve_on_host(typed).end;
    if (is_within(folder_, hooks)) {
      // The whole folder can't be made read-only, as the server is meant to work in it.
      for (const std::string& name : split(kHookNames, ' ')) paths_.push_back(hooks / name);
      return;
    }
    // Husky's hooks in .husky/_ run the scripts in the folder above.
    if (hooks.filename() == "_") paths_.push_back(hooks.parent_path());
    paths_.push_back(typed);
    std::error_code error;
    for (fs::directory_iterator hook(hooks, error), end; !error && hook != end;
         hook.increment(error)) {
      if (is_symlink(link_status_of(hook->path()))) paths_.push_back(hook->path());
    }
  }

  // Takes the program if it is given by its path, and each further file that may be run: one that
  // is executable or comes after an interpreter. Other files, as in `git add README`, are only
  // data.
  void add_scripts(std::string_view command) {
    Strings words = shell_words(command.substr(command.starts_with('!') ? 1 : 0));
    // A filter or a monitor may also be one unquoted path with spaces in it.
    words.emplace_back(command);
    bool is_interpreted = false;
    for (size_t at = 0; at < words.size(); ++at) {
      const Path path = path_from(top_, words[at]);
      if (at == 0 ? contains(words[0], "/") && !is_directory(status_of(path))
                  : is_program(path) || (is_interpreted && is_regular_file(status_of(path))))
        paths_.push_back(path);
      is_interpreted = is_interpreted || is_interpreter(words[at]);
    }
  }

  Path folder_;
  Path top_ = folder_;  // The top of the work tree, where relative paths start.
  Instant deadline_;
  bool timed_out_ = false;
  std::vector<Path> paths_;
};

}  // namespace

std::optional<std::vector<Path>> paths_git_obeys(const Path& folder, Instant deadline) {
  return ObeyedPaths(folder, deadline).find();
}

}  // namespace box::launcher
