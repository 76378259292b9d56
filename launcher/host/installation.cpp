#include "launcher/host/installation.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/loop/child.hpp"
#include "base/os/programs.hpp"
#include "base/text/excerpt.hpp"
#include "launcher/host/python_environment.hpp"
#include "launcher/host/server_code.hpp"
#include "launcher/mounts/host_paths.hpp"

namespace box::launcher {
namespace {

constexpr Milliseconds kVersionManagerLimit{10'000};
constexpr size_t kMaxHops = 40;

// Returns the manager's own program, or nothing if this is no shim.
std::optional<Path> manager_of_shim(const Path& program, const Strings& trusted) {
  const Path root = program.parent_path().parent_path();
  const std::string name = replace_all(root.filename().native(), ".", "");
  const bool is_shim =
      name == "volta" ? program.filename() != "volta" && program.parent_path().filename() == "bin"
                      : program.parent_path().filename() == "shims";
  if (!is_shim) return std::nullopt;
  for (const std::string manager : {"pyenv", "rbenv", "nodenv", "asdf", "mise", "volta"}) {
    std::vector<Path> folders{root / "bin"};
    if (name == manager) folders.insert(folders.end(), trusted.begin(), trusted.end());
    for (const Path& folder : folders) {
      if (is_program(folder / manager)) return folder / manager;
    }
  }
  return std::nullopt;
}

// The manager runs on the host, and is often a script that runs more from PATH. So it gets no
// folder in which a server could have put a program.
Path program_behind_shim(const Path& program, const HostSearch& search) {
  Strings trusted = program_folders();
  std::erase_if(trusted,
                [&](const Path& folder) { return search.is_untrusted(folder / "program"); });
  const auto manager = has(trusted, program.parent_path().native())
                           ? manager_of_shim(program, trusted)
                           : std::nullopt;
  if (!manager || search.is_untrusted(resolve_on_host(*manager).end)) return tidy(program);
  const Captured answer =
      capture({{*manager, "which", program.filename()}, {"PATH=" + join(trusted, ":")}},
              kVersionManagerLimit);
  Path chosen = trim(answer.out);
  if (answer.status == 0 && chosen.is_absolute() && is_program(chosen)) return tidy(chosen);
  throw UsageError(fmt::format(
      "host://: {} has no '{}' here; give the program's whole path. It said: {}",
      manager->filename().string(), program.filename().string(), last_lines(answer.err)));
}

// Returns the start of the file if it is a script, and otherwise "".
std::string head_of_script(const Path& file) {
  std::array<char, 4096> bytes{};
  const Fd opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const std::string_view text(
      bytes.data(), std::max<ssize_t>(0, ::read(opened.get(), bytes.data(), bytes.size())));
  return text.starts_with("#!") ? std::string(text) : "";
}

// Returns the folder that holds everything of a package manager's or a vendor's, or an empty path.
Path whole_installation_of(const Path& program) {
  if (is_within(program, "/nix/store")) return "/nix/store";
  for (Path above = program.parent_path(); above.has_relative_path(); above = above.parent_path()) {
    if (above.filename() == ".linuxbrew") return above;
  }
  return {};
}

// Adds the prefix of a program in PREFIX/bin, as nvm, pyenv, conda and uv make them. Its etc folder
// is left out, as npm keeps tokens there. Returns false if the program has no prefix of its own.
bool add_prefix(const Path& program, HostNeeds& needs) {
  const Path prefix = program.parent_path().parent_path();
  if (program.parent_path().filename() != "bin" || !exists(status_of(prefix / "lib")) ||
      is_shared_folder(resolve_on_host(prefix).end) || is_project(prefix))
    return false;
  for (const char* part : {"bin", "conf", "lib", "lib64", "libexec", "share", "ssl"}) {
    if (!is_symlink(link_status_of(prefix / part)) ||
        is_within(resolve_on_host(prefix / part).end, resolve_on_host(prefix).end))
      needs.add(prefix / part);
  }
  return true;
}

// Follows one program through its links and its #! line.
class ProgramFinder {
 public:
  ProgramFinder(const HostSearch& search, HostNeeds& needs) : search_(search), needs_(needs) {}

  // `is_vouched` is false if only a file that a server could have written names the program.
  Path add(const Path& program, bool is_vouched) {
    Path entry;  // This is the first path on the way that the box will have.
    Path hop = program;
    for (std::error_code no_link;;) {
      if (++hops_ > kMaxHops)
        throw UsageError(fmt::format("host://: the links and #! lines of {} lead in a circle",
                                     program.string()));
      const ResolvedPath folder = resolve_on_host(hop.parent_path());
      if (std::ranges::any_of(folder.links,
                              [&](const Path& link) { return search_.is_untrusted(link); })) {
        hop = folder.end / hop.filename();
        is_vouched = false;
      }
      const Path target = std::filesystem::read_symlink(hop, no_link);
      const bool is_there = add_hop(hop, !no_link, is_vouched);
      if (!is_there && !entry.empty()) needs_.add(hop);  // An earlier link leads here.
      if (is_there && entry.empty()) entry = hop;
      is_vouched = is_vouched && !search_.is_untrusted(hop);
      if (no_link) break;
      // The system follows ".." from where the link really is.
      hop = tidy((target.native().starts_with("..") ? folder.end : hop.parent_path()) / target);
    }
    const std::string folder = entry.parent_path();
    if (!has(needs_.program_folders, folder)) needs_.program_folders.push_back(folder);
    if (const std::string script = head_of_script(hop); !script.empty())
      add_interpreters(script, is_vouched);
    if (hop.filename() == "java") add_java_settings(hop);
    if (program.filename().native().starts_with("python") && environment_of(entry).empty())
      add_user_packages(hop, needs_);
    return entry;
  }

 private:
  // Returns false for a link that lies among unrelated things, and so is not mounted.
  bool add_hop(const Path& hop, bool is_link, bool is_vouched) {
    if (is_in_system_folder(hop)) return true;
    const bool is_in_environment = !environment_of(hop).empty();
    if (!is_vouched && !search_.is_untrusted(hop) &&
        !((is_interpreter(hop) || is_in_environment) && is_program(hop))) {
      throw UsageError(
          fmt::format("host://: a file in the project leads out of it to {}, and a server could "
                      "have made it so. If you mean that program, name it",
                      hop.string()));
    }
    if (is_in_environment) {
      const Path environment = environment_of(hop);
      if (!seen_.insert(environment).second) return true;
      for (const Path& python : add_environment(environment, is_vouched, search_, needs_))
        add(python, is_vouched && !search_.is_untrusted(environment));
    } else if (const Path whole = whole_installation_of(hop); !whole.empty()) {
      needs_.add(whole);
    } else if (!add_prefix(hop, needs_)) {
      if (is_link) return false;
      // Such a folder holds many programs, and each compiled one stands alone.
      const bool stands_alone = is_interpreter(hop) || (hop.parent_path().filename() == "bin" &&
                                                        project_around(hop.parent_path()).empty());
      if (!stands_alone) add_code(hop, search_, needs_);
      needs_.add(hop);
    }
    return true;
  }

  void add_interpreters(const std::string& script, bool is_vouched) {
    Strings words = split(trim(cut(script, '\n').first.substr(2)), ' ');
    std::erase_if(words, [](const std::string& word) {
      return word.empty() || word.starts_with('-') || contains(word, "=");
    });
    if (words.size() > 1 && Path(words[0]).filename() == "env") words.erase(words.begin());
    if (words.empty()) return;
    add(locate_program(words[0], search_), is_vouched);
    if (has({"sh", "bash", "dash", "zsh"}, Path(words[0]).filename().native()))
      add_wrapped(script, is_vouched);
  }

  // A shell script is often only a wrapper that starts an interpreter on a script.
  void add_wrapped(std::string script, bool is_vouched) {
    script = replace_all(replace_all(script, "$HOME", home_folder().native()), " ~/",
                         " " + home_folder().string() + "/");
    std::ranges::replace_if(
        script,
        [](char c) {
          return contains("\n\t\"';&", {&c, 1});
        },
        ' ');
    for (const Path word : split(script, ' ')) {
      const bool is_runner = is_interpreter(word) || word == "npx" || word == "npm";
      if (!seen_.insert(word).second) continue;
      if (is_runner &&
          (word.is_absolute() ? is_program(word) : word == word.filename() && find_program(word))) {
        add(locate_program(word, search_), is_vouched || !word.is_absolute());
      } else if (is_vouched && word.is_absolute() && is_script_name(word) &&
                 is_regular_file(status_of(word))) {
        add_code(word, search_, needs_);
      }
    }
  }

  // Debian keeps a JVM's own files in /etc, behind a link.
  void add_java_settings(const Path& java) {
    const Path settings =
        resolve_on_host(java.parent_path().parent_path() / "conf/security/java.security").end;
    if (settings.native().starts_with("/etc/java"))
      needs_.add(Path("/etc") / cut(settings.native().substr(5), '/').first);
  }

  const HostSearch& search_;
  HostNeeds& needs_;
  std::set<Path> seen_;  // These are environments, and the words of wrappers.
  size_t hops_ = 0;
};

}  // namespace

Path locate_program(const std::string& command, const HostSearch& search) {
  const bool is_path = contains(command, "/");
  const auto found =
      is_path ? user_path_from(search.start, command, "host://") : find_program(command);
  if (!found) {
    throw UsageError(
        fmt::format("host://: there is no program '{}' on PATH. A client's PATH may be shorter "
                    "than your shell's, so give the program's whole path",
                    command));
  }
  if (!is_program(*found)) {
    throw UsageError(
        fmt::format("host://: {} {}", found->string(),
                    exists(status_of(*found))
                        ? "can't be executed; name its interpreter, as in host://node -- FILE"
                        : "does not exist; check the path, or build the server first"));
  }
  return program_behind_shim(*found, search);
}

Path add_program(const Path& program, const HostSearch& search, HostNeeds& needs) {
  return ProgramFinder(search, needs).add(program, true);
}

bool is_interpreter(const Path& program) {
  const std::string name = program.filename();
  return has({"bash", "bun", "deno", "dotnet", "java", "node", "nodejs", "perl", "php", "pypy",
              "python", "ruby", "sh", "ts-node", "tsx", "uv", "zsh"},
             name.substr(0, name.find_first_of("0123456789")));
}

}  // namespace box::launcher
