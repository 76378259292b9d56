#include "clients/wrap/boxed_entry.hpp"

#include <fmt/format.h>

#include "audit/write/redaction.hpp"
#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "clients/files/new_entry.hpp"
#include "clients/wrap/entry_mounts.hpp"
#include "clients/wrap/runner_command.hpp"
#include "clients/wrap/source_check.hpp"
#include "profiles/known_server.hpp"
#include "sandbox/plan/plan.hpp"

namespace box::clients {
namespace {

using audit::looks_secret;
using config::kRun;

Strings command_of(const ClientEntry& entry) {
  // Some clients take a whole line as the command.
  const bool is_line =
      entry.args.empty() && entry.command.find_first_of("\"'\\") == std::string::npos;
  Strings words = is_line ? split(trim(entry.command), ' ') : Strings{entry.command};
  std::erase(words, "");
  append(words, entry.args);
  return words;
}

std::string sandbox_name(std::string_view entry_name) {
  std::string name;
  for (const char c : entry_name.substr(0, config::kLongestName))
    name += is_made_of({&c, 1}, "._") ? c : '-';
  const size_t first = name.find_first_not_of("._-");
  return first == std::string::npos ? "server" : name.substr(first);
}

void add_needs_of(const profiles::KnownServer& known, config::Options& options) {
  const Strings& words = known.options;
  for (size_t at = 0; at < words.size(); ++at) {
    const config::Option& option = config::run_option(words[at].substr(2));
    option.is_switch() ? options.add(option) : options.add(option, words.at(++at));
  }
  for (const std::string& host : known.hosts) options.add(kRun.allow_host, host);
}

// Works out the options and arguments of `run` for one entry.
class EntryBoxer {
 public:
  EntryBoxer(const ClientEntry& entry, const Path& project)
      : entry_(entry),
        command_(RunnerCommand::read(command_of(entry))),
        mounts_(entry.folder, project) {
    const auto server = profiles::Server::named(command_.server);
    known_ = profiles::KnownServer::find(server.identity);
    if (known_ && !known_->why_unfit.empty()) throw UsageError(known_->why_unfit);
    if (const auto package = profiles::Package::parse(command_.server))
      check_same_source(entry, *package, command_.runs_pipx, mounts_.folder());
    if (known_ && (server.typed == server.identity || server.typed.ends_with("@latest")))
      extra_args_ = known_->args;
  }

  BoxedEntry finish() {
    Strings args;
    // A container's arguments are paths inside it.
    for (const std::string& arg : command_.args)
      args.push_back(command_.is_container
                         ? arg
                         : mounts_.mount_argument(arg, args.empty() ? "" : args.back()));
    for (const std::string& arg : extra_args_) {
      if (!has(args, arg)) args.push_back(arg);
    }
    for (const std::string& mount : command_.mounts) mounts_.add_mount(mount);
    add_variables();
    const std::string name = sandbox_name(entry_.name);
    config::Options options;
    options.add(kRun.name, name);
    options.append(command_.options);
    const bool chose_network = options.has(kRun.network);
    if (known_ && !chose_network) add_needs_of(*known_, options);
    options.append(variable_options_);

    BoxedEntry boxed{.run = {.options = options, .operands = {command_.server}, .args = args}};
    boxed.run.options.append(mounts_.options_to_check());
    if (const auto problem = boxed.run.options.problem()) throw UsageError(*problem);
    const sandbox::Plan plan = sandbox::Plan::from(boxed.run);
    if (!plan.workspace.empty() && !plan.spec.mounts_at(mounts_.workspace()))
      throw UsageError(fmt::format(
          "the box needs {} for itself; give the server a folder within it", mounts_.workspace()));
    if (plan.spec.exec) throw UsageError("its first argument would be taken for a plain command");
    options.append(mounts_.options());
    Strings words{"run", command_.server};
    append(words, options.as_typed());
    boxed.entry = own_entry(entry_.name, words, args);
    boxed.entry.env.merge(moved_);
    boxed.server_arg_count = command_.args.size();
    boxed.notes = mounts_.notes();
    append(boxed.notes, notes_);
    if (known_ && !known_->note.empty()) boxed.notes.push_back(known_->note);
    if (!known_ && !chose_network) {
      boxed.notes.push_back(
          fmt::format("it has no network. If it needs a host, add --network allowlist, use it, and "
                      "add --allow-host for each name that "
                      "'mcp-box logs {} --denied' shows. --data keeps its state",
                      name));
    }
    return boxed;
  }

 private:
  // A value stays in the entry's env, and out of every command line.
  void add_variables() {
    if (!command_.is_container) {
      for (const auto& [name, value] : entry_.env) {
        if (!has({"PATH", "HOME", "NODE_PATH", "PYTHONPATH", "VIRTUAL_ENV"}, name))
          add_variable(name, value);
      }
      for (const std::string& name : entry_.forwarded) add_variable(name, "${" + name + "}");
    }
    for (const std::string& typed : command_.variables) {
      const std::string name(cut(typed, '=').first);
      const auto given = entry_.env.find(name);
      if (!contains(typed, "=")) {
        add_variable(name, given != entry_.env.end() ? given->second : "${" + name + "}");
      } else if (const std::string value(cut(typed, '=').second);
                 given == entry_.env.end() && looks_secret(name, value)) {
        moved_[name] = value;
        add_variable(name, value);
      } else {
        variable_options_.add(kRun.env, typed);
      }
    }
  }

  void add_variable(const std::string& name, const std::string& value) {
    const bool is_state = known_ && known_->home_files.contains(name);
    const auto path =
        command_.is_container ? std::nullopt : mounts_.mount_value(name, value, is_state);
    if (known_ && (value.starts_with("http") || name.ends_with("_HOST")) &&
        !looks_secret(name, value))
      notes_.push_back(
          fmt::format("if {} names a host of your own, add --allow-host for it", name));
    if (!entry_.env.contains(name) && !moved_.contains(name) && looks_secret(name, value))
      notes_.push_back(
          fmt::format("it won't start unless the client passes {0} on; if that is optional, remove "
                      "--secret {0}",
                      name));
    if (path && *path != value) {
      variable_options_.add(kRun.env, name + "=" + *path);
    } else {
      variable_options_.add(!path && looks_secret(name, value) ? kRun.secret : kRun.env, name);
    }
  }

  const ClientEntry& entry_;
  RunnerCommand command_;
  EntryMounts mounts_;
  std::optional<profiles::KnownServer> known_;
  Strings extra_args_;
  config::Options variable_options_;
  Strings notes_;
  Variables moved_;  // These secrets go from the old command line into `env`.
};

}  // namespace

BoxedEntry box_entry(const ClientEntry& entry, const Path& project) {
  if (is_boxed(entry)) throw UsageError("it is in a box already");
  if (!entry.problem.empty()) throw UsageError(entry.problem);
  return EntryBoxer(entry, project).finish();
}

bool is_boxed(const ClientEntry& entry) {
  return Path(entry.command).filename() == "mcp-box" || entry.command == own_executable();
}

}  // namespace box::clients
