#include "launcher/host/host_command.hpp"

#include <algorithm>

#include "base/os/programs.hpp"
#include "launcher/host/installation.hpp"
#include "launcher/host/python_environment.hpp"
#include "launcher/host/server_code.hpp"
#include "launcher/mounts/host_paths.hpp"

namespace box::launcher {
namespace {

// These run something of the project that they are started in.
bool runs_project(const std::string& name) {
  return has({"bun", "bundle", "deno", "npm", "npx", "pnpm", "uv", "yarn"}, name);
}

bool names_project(std::string_view option) {
  return has({"--cwd", "--dir", "--directory", "--prefix", "--project", "-C"}, option);
}

// Reads an interpreter's arguments as far as the script, after which they are the server's own.
class ArgumentReader {
 public:
  ArgumentReader(const HostSearch& search, HostCommand& command, std::string name)
      : search_(search), command_(command), name_(std::move(name)), folder_(search.start) {}

  // Returns the project that the command runs, or an empty path.
  Path read() {
    Strings& args = command_.args;
    for (size_t at = 0; at < args.size(); ++at) {
      const std::string before = at > 0 ? args[at - 1] : "";
      const size_t value = args[at].starts_with("--") ? args[at].find('=') + 1 : 0;
      const std::string option = value > 0 ? args[at].substr(0, value - 1) : before;
      const std::string word = args[at].substr(value);
      if (word.starts_with('-') || word.empty()) continue;
      if (option == "-c" || option == "-e") break;
      if (option == "-m") {
        add_module(word);
        break;
      }
      const Path path = folder_ / word;
      if (runs_project(name_) && names_project(option) && is_directory(status_of(path))) {
        project_ = add_code(path, search_, command_.needs);
        args[at] = args[at].substr(0, value) + project_.string();
        if (option != "--project") folder_ = project_;
      } else if (is_code(path, at == 0 && value == 0)) {
        args[at] = args[at].substr(0, value) + add_script(path).string();
        // Node's --import and --require name more code before the script.
        if (!has({"--import", "--require", "-r", "--loader"}, option)) break;
      }
    }
    if (project_.empty() && runs_project(name_) && needs_project_) {
      project_ = project_around(folder_);
      if (!project_.empty()) add_code(project_, search_, command_.needs);
      command_.finds_code_by_working_folder = !project_.empty();
    }
    return project_;
  }

 private:
  bool is_code(const Path& path, bool is_first) const {
    if (is_script_name(path)) return is_regular_file(status_of(path));
    return is_first && !runs_project(name_) &&
           (exists(status_of(path)) || exists(status_of(path.string() + ".js")));
  }

  Path add_script(const Path& path) {
    // uv runs a script in the project's environment, unless the script lists its own dependencies.
    needs_project_ = name_ == "uv" && !contains(text_of_plain_file(path), "# /// script");
    return add_code(exists(status_of(path)) ? path : Path(path.string() + ".js"), search_,
                    command_.needs);
  }

  // A module that is not in the working folder is an installed one.
  void add_module(const std::string& module) {
    const std::string top(cut(module, '.').first);
    for (const Path& path : {folder_ / top, folder_ / (top + ".py")}) {
      if (!exists(status_of(path))) continue;
      if (!is_shared_folder(folder_)) add_code(folder_, search_, command_.needs);
      add_code(path, search_, command_.needs);
      command_.needs.variables["PYTHONPATH"] = folder_;
      command_.finds_code_by_working_folder = true;
    }
  }

  const HostSearch& search_;
  HostCommand& command_;
  std::string name_;
  Path folder_;  // Relative arguments start here.
  Path project_;
  bool needs_project_ = true;
};

void add_library_paths(const Spec& spec, const HostSearch& search, HostNeeds& needs) {
  for (const Variable& variable : spec.variables) {
    if (variable.name != "PYTHONPATH" && variable.name != "NODE_PATH") continue;
    for (const std::string& folder : split(variable.value, ':')) {
      if (!folder.empty() && exists(status_of(search.start / folder)))
        add_code(search.start / folder, search, needs);
    }
  }
}

}  // namespace

HostCommand find_host_command(const std::string& command, const Strings& args, const Spec& spec,
                              const HostSearch& search) {
  HostCommand found{.args = args};
  HostNeeds& needs = found.needs;
  const Path program = locate_program(command, search);
  found.program = add_program(program, search, needs);
  const std::string name = program.filename();
  if (is_interpreter(program) || runs_project(name)) {
    const Path project = ArgumentReader(search, found, name).read();
    for (const Path& python :
         name == "uv" ? prepare_uv(project, spec.home, needs) : std::vector<Path>())
      add_program(python, search, needs);
  }
  add_library_paths(spec, search, needs);
  // Otherwise the user would be asked about npm's check for a newer npm.
  if (name == "npm" || name == "npx") needs.variables["npm_config_update_notifier"] = "false";
  Strings path = needs.program_folders;
  for (const std::string folder : {"/usr/local/bin", "/usr/bin", "/bin"}) {
    if (!has(path, folder)) path.push_back(folder);
  }
  needs.variables["PATH"] = join(path, ":");
  return found;
}

std::string name_of_host_server(const std::string& command, const Strings& args) {
  const std::string program = Path(command).filename();
  const auto is_telling = [](const std::string& word) {
    return !has({"__main__", "app", "bin", "build", "cli", "dist", "index", "lib", "main", "server",
                 "src"},
                word) &&
           is_made_of(word, "._-") && !word.empty() && is_made_of(word.substr(0, 1), "");
  };
  for (size_t at = 0; at < args.size() && (is_interpreter(program) || runs_project(program));
       ++at) {
    const std::string before = at > 0 ? args[at - 1] : "";
    if (before == "-m" && is_telling(args[at])) return args[at];
    if (!is_script_name(args[at]) && !names_project(before)) continue;
    for (Path part = Path(args[at]).replace_extension(); part.has_filename();
         part = part.parent_path()) {
      if (is_telling(part.filename())) return part.filename();
    }
  }
  return is_made_of(program, "._-") && !program.starts_with('.') ? program : "host";
}

bool is_system_program(const std::string& word) {
  if (contains(word, "/")) return is_in_system_folder(word) && is_program(word);
  return is_program("/usr/bin/" + word) || is_program("/bin/" + word);
}

}  // namespace box::launcher
