#include "clients/wrap/local_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/json/tree.hpp"
#include "base/os/paths.hpp"
#include "base/os/programs.hpp"
#include "clients/wrap/entry_paths.hpp"
#include "clients/wrap/option_reader.hpp"
#include "config/run_options.hpp"
#include "profiles/host_server.hpp"
#include "profiles/package.hpp"

namespace box::clients {
namespace {

using config::kRun;

std::string local_program_of(const RunnerCommand& command) {
  return command.server.substr(profiles::kHostScheme.size());
}

// Holds the parts of `uv [OPTIONS] run [OPTIONS] COMMAND...`.
struct UvRun {
  std::string folder = ".";
  size_t directory_at = 0;     // --directory is this argument,
  size_t directory_words = 0;  // and takes up this many, with its value.
  Strings requirements;
  std::string python;
  bool wants_no_project = false;
  Strings words;
};

// Returns nothing for any other command, and for one with an option that is not known here.
std::optional<UvRun> read_uv_run(const RunnerCommand& command) {
  if (Path(local_program_of(command)).filename() != "uv") return std::nullopt;
  UvRun run;
  size_t start = 0;
  for (const bool is_after_run : {false, true}) {
    OptionReader reader(command.args, start);
    while (reader.next() && !reader.is({"-m", "--module"})) {
      if (reader.is({"--directory", "--project"})) {
        const size_t flag_at = reader.position() - 1;
        run.folder = reader.value();
        run.directory_at = flag_at;
        run.directory_words = reader.is({"--directory"}) ? reader.position() - flag_at : 0;
      } else if (reader.is({"--with", "-w"})) {
        append(run.requirements, split_requirements(reader.value()));
      } else if (reader.is({"--python", "-p"})) {
        run.python = reader.value();
      } else if (reader.is({"--no-project", "--isolated"})) {
        run.wants_no_project = true;
      } else if (!reader.is({"-q", "--quiet", "--frozen", "--locked", "--no-sync", "--script"})) {
        return std::nullopt;
      }
    }
    if (reader.position() == command.args.size() || (!is_after_run && reader.operand() != "run"))
      return std::nullopt;
    start = reader.position() + 1;
    if (reader.is({"-m", "--module"})) run.words = {"python", "-m"};
    if (is_after_run) run.words.push_back(reader.operand());
    if (is_after_run) append(run.words, reader.rest());
  }
  return run;
}

// A script may list its dependencies as TOML in a comment, as PEP 723 describes.
Strings dependencies_in_script(const Path& script) {
  if (!is_regular_file(status_of(script))) return {};
  const std::string text = replace_all(read_file(script).value_or(""), "\r", "");
  const size_t begin = text.find("# /// script\n");
  const size_t end = text.find("\n# ///", begin);
  if (end == std::string::npos) return {};
  const std::string toml = replace_all(text.substr(begin, end - begin), "\n#", "\n");
  const Value fields = syntax::parse_config(toml, Syntax::toml, script);
  const Value* listed = fields.find("dependencies");
  return listed != nullptr ? strings_of(listed->children, &Value::text) : Strings();
}

// Makes the words into the program and arguments of a uvx:// server.
void run_in_python_package(RunnerCommand& command, const std::string& package, Strings words) {
  if (has_script_ending(words[0])) words.insert(words.begin(), "python");
  const std::string program = Path(words[0]).filename();
  command.kind = RunnerCommand::Kind::package;
  command.server = "uvx://" + package;
  command.options.add(kRun.bin, program.starts_with("python") ? "python" : program);
  command.args = {words.begin() + 1, words.end()};
  command.launcher_arg_count = 0;
}

// Returns how a package's SERVER names a project's folder.
std::string spelled_from(const Path& here, const Path& project) {
  if (here.empty() || !is_within(project, here)) return project;
  return project == here ? "." : Path(".") / project.lexically_relative(here);
}

}  // namespace

Path package_folder_of(const Path& file) {
  for (Path above = file; above.has_relative_path() && above != tidy(home_folder());
       above = above.parent_path()) {
    for (const char* manifest : {"package.json", "pyproject.toml", "setup.py"}) {
      if (exists(status_of(above / manifest))) return above;
    }
  }
  return {};
}

void package_script_of_uv(RunnerCommand& command, const PathFinder& find) {
  auto run = read_uv_run(command);
  if (!run) return;
  for (std::string& word : run->words) {
    if (run->folder != "." && has_script_ending(word) && is_made_of(word.substr(0, 1), "._"))
      word = Path(run->folder) / word;
  }
  Strings requirements =
      has_script_ending(run->words[0]) ? dependencies_in_script(find(run->words[0])) : Strings();
  const Path project = package_folder_of(find(run->folder));
  const bool uses_project = requirements.empty() && !run->wants_no_project && !project.empty() &&
                            exists(status_of(project / "pyproject.toml"));
  if (uses_project && exists(status_of(project / ".venv"))) return;
  append(requirements, run->requirements);
  if (uses_project && requirements.empty()) {
    package_local_code(command, find);
    command.notes.back() = "its project has no .venv, so it is built into an image";
  } else if (!requirements.empty()) {
    run_in_python_package(command, replace_all(requirements[0], " ", ""), run->words);
  } else {
    return;
  }
  for (size_t at = 1; at < requirements.size(); ++at)
    command.options.add(kRun.with, requirements[at]);
  if (!run->python.empty()) command.options.add(kRun.python, run->python);
}

PlainEntry in_folder_of_uv(PlainEntry entry, const ClientVariables& client) {
  RunnerCommand command = RunnerCommand::read(entry.words);
  if (command.kind != RunnerCommand::Kind::local || !entry.folder.empty()) return entry;
  const auto run = read_uv_run(command);
  if (!run || run->directory_words == 0) return entry;
  const EntryPaths paths(entry, client);
  package_script_of_uv(command, [&](const std::string& typed) { return paths.locate(typed).real; });
  if (command.kind == RunnerCommand::Kind::local) return entry;
  const auto flag = entry.words.begin() + 1 + static_cast<ptrdiff_t>(run->directory_at);
  entry.words.erase(flag, flag + static_cast<ptrdiff_t>(run->directory_words));
  entry.folder = run->folder;
  entry.changes_folder = true;
  return entry;
}

void point_launcher_at(RunnerCommand& command, const std::string& folder) {
  const std::string program = Path(local_program_of(command)).filename();
  if (program == "uv" || program == "npm") {
    command.args.insert(command.args.begin(),
                        {program == "uv" ? "--directory" : "--prefix", folder});
    command.launcher_arg_count += 2;
  } else if (program.starts_with("python") && has(command.args, "-m")) {
    command.options.add(kRun.env, "PYTHONPATH=" + folder);
  }
}

void prefer_installed_program(RunnerCommand& command, const Path& folder) {
  if (!command.server.starts_with("npx://") || command.options.has(kRun.bin)) return;
  const std::string name = command.server.substr(6);
  if (!is_made_of(name, "._-@/") || name.find('@', 1) != std::string::npos ||
      !is_made_of(name.substr(0, 1), "@"))
    return;
  for (Path above = folder; above.has_relative_path(); above = above.parent_path()) {
    Strings programs{name};
    const Path manifest = above / "node_modules" / name / "package.json";
    const json::Tree fields = json::parse_tree(read_file(manifest).value_or(""));
    const json::Tree& offered = json::at(fields, "/bin");
    if (offered.is_string()) programs.push_back(Path(name).filename());
    if (offered.is_object() && offered.size() == 1) programs.push_back(offered.begin().key());
    for (const std::string& program : programs) {
      const Path file = above / "node_modules/.bin" / program;
      if (!is_program(file)) continue;
      Strings words{Path(".") / file.lexically_relative(folder)};
      append(words, command.args);
      command = RunnerCommand::read(words);
      return;
    }
  }
}

void package_local_code(RunnerCommand& command, const PathFinder& find) {
  const auto uv = read_uv_run(command);
  Strings words{local_program_of(command)};
  append(words, command.args);
  if (uv) words = uv->words;
  const auto script = std::ranges::find_if(words, has_script_ending);
  std::string code = uv ? uv->folder : contains(words[0], "/.venv/") ? words[0] : ".";
  if (script != words.end()) code = *script = Path(uv ? uv->folder : "") / *script;
  const Path project = package_folder_of(find(code));
  const bool is_node = exists(status_of(project / "package.json")) && !uv &&
                       script == words.begin() + 1 && Path(words[0]).filename() == "node";
  const bool is_python = uv || contains(words[0], "python") || contains(words[0], "/.venv/");
  if (project.empty() || (!is_node && !is_python)) {
    throw UsageError(
        "the engine can't see this machine's programs, and the entry runs no Node or Python "
        "project to build; put it in an image, and use docker://");
  }
  const std::string folder = spelled_from(find("."), project);
  if (script == words.end()) {
    run_in_python_package(command, folder, words);
  } else {
    command = {.server = (is_node ? "npx://" : "uvx://") + folder,
               .args = {script + 1, words.end()}};
    command.options.add(kRun.bin, find(*script).lexically_relative(project));
  }
  if (is_regular_file(status_of(project / ".env"))) {
    command.notes.emplace_back(
        "its image leaves out its .env; if it lacks a variable, add --env NAME or --secret NAME");
  }
  command.notes.push_back(fmt::format(
      "the engine can't see this machine's programs, so {} is built into an image", folder));
}

}  // namespace box::clients
