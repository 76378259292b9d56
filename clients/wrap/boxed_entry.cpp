#include "clients/wrap/boxed_entry.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "clients/files/new_entry.hpp"
#include "clients/wrap/boxed_remote.hpp"
#include "clients/wrap/entry_basics.hpp"
#include "clients/wrap/entry_keys.hpp"
#include "clients/wrap/entry_mounts.hpp"
#include "clients/wrap/entry_network.hpp"
#include "clients/wrap/entry_program.hpp"
#include "clients/wrap/entry_variables.hpp"
#include "clients/wrap/host_variables.hpp"
#include "clients/wrap/known_needs.hpp"
#include "clients/wrap/local_code.hpp"
#include "clients/wrap/lost_logins.hpp"
#include "clients/wrap/made_up_url.hpp"
#include "clients/wrap/source_check.hpp"
#include "profiles/host_server.hpp"

namespace box::clients {
namespace {

using config::kRun;
using Kind = RunnerCommand::Kind;

// Works out the options and arguments of `run` for one entry.
class EntryBoxer {
 public:
  EntryBoxer(const ClientEntry& entry, const WrapContext& context)
      : entry_(entry),
        context_(context),
        name_(sandbox_name(entry.name)),
        client_(variables_for(entry, context.file)),
        plain_(in_folder_of_uv(PlainEntry::of(entry, client_), client_)),
        paths_(plain_, client_),
        command_(RunnerCommand::read(plain_.words)),
        is_engine_local_(context.is_engine_local(command_.options.one(kRun.engine).value_or(""))),
        mounts_(paths_),
        variables_(name_, plain_.env, client_) {}

  BoxedEntry finish() {
    check_host_variables();
    choose_server();
    add_variables();
    const Strings args = server_args();
    config::Options options = run_options();
    const EntryKeys keys{given_values(), args, variables_.env(), client_, context_.policies};
    if (known_) append(boxed_.notes, keys.bind(known_->server.keys, options));
    Strings words{"run", command_.server};
    append(words, options.as_typed());
    boxed_.entry = own_entry(entry_.name, words, args);
    if (client_.is_shared()) make_portable(boxed_.entry);
    for (const Variables& added : {variables_.env(), command_.source}) {
      for (const auto& [name, value] : added) {
        if (!entry_.env.contains(name) && !has(plain_.names_in_env_file, name))
          boxed_.entry.env[name] = value;
      }
    }
    if (!plain_.was_one_line) boxed_.server_arg_count = command_.args.size();
    boxed_.start = start_of({options, {command_.server}, args}, variables_.env(),
                            plain_.changes_folder ? client_.project() : paths_.folder(), client_);
    for (const auto& [name, value] : command_.source)
      boxed_.start.env[name] = client_.expand_or_invent(value, boxed_.start.invented);
    check_plan();
    if (!entry_.env_file.empty() && command_.kind != Kind::container)
      boxed_.notes.emplace_back(
          "a new variable in its envFile needs an --env or a --secret, by name");
    for (const Strings& notes : {command_.notes, mounts_.notes(), variables_.notes()})
      append(boxed_.notes, notes);
    return boxed_;
  }

 private:
  // Other variables that steer the host just leave the entry's env.
  void check_host_variables() const {
    for (const auto& [name, value] : plain_.env) {
      if (!steers_host(name) || client_.expand(value) == environment(name.c_str())) continue;
      if (has(plain_.names_in_env_file, name))
        throw UsageError(fmt::format(
            "its envFile sets {}, which would steer mcp-box itself; move that to the entry's env",
            name));
      if (command_.kind == Kind::container && chooses_engine(name))
        throw UsageError(fmt::format(
            "its {} chooses another engine. If you trust that, set it in your shell too, and wrap "
            "again",
            name));
    }
  }

  void choose_server() {
    const PathFinder find = [this](const std::string& typed) { return paths_.locate(typed).real; };
    if (command_.kind == Kind::package && is_engine_local_)
      prefer_installed_program(command_, paths_.folder());
    if (command_.kind == Kind::local) package_script_of_uv(command_, find);
    if (command_.kind == Kind::local && !is_engine_local_) package_local_code(command_, find);
    if (command_.kind == Kind::local && plain_.changes_folder)
      point_launcher_at(command_, paths_.named_folder()->typed);
    const size_t start = command_.server.find("://") + 3;
    std::string named = command_.server.substr(start);
    if (command_.kind == Kind::local && plain_.env.contains("PATH"))
      named = program_on_path(named, plain_.env.at("PATH"), paths_, client_);
    const bool is_path =
        command_.kind == Kind::local ? contains(named, "/") : named.find_first_of("./~${") == 0;
    if (is_path && command_.kind != Kind::container) {
      command_.server = command_.server.substr(0, start) + paths_.for_run(named);
      has_local_code_ = true;
    } else if (command_.kind == Kind::package) {
      check_same_source(command_, plain_.env, paths_.folder());
    }
    if (!has_local_code_ && command_.kind != Kind::local) known_ = KnownNeeds::of(command_);
  }

  // A value stays in the entry's env, and out of every command line.
  void add_variables() {
    for (const std::string& typed : command_.variables) {
      const auto [name, value] = cut(typed, '=');
      contains(typed, "=") ? variables_.set(std::string(name), std::string(value))
                           : variables_.pass(typed);
    }
    for (const std::string& file : command_.env_files)
      variables_.pass_file(paths_.for_run(file), paths_.locate(file).real);
    if (command_.kind == Kind::container) return;
    for (const auto& [name, value] : plain_.env) {
      const bool finds_code = name == "NODE_PATH" || name == "PYTHONPATH";
      if (name == "HOME") give_home(value);
      // The gate uses the proxy on the server's behalf.
      if (has({"PATH", "HOME", "VIRTUAL_ENV"}, name) ||
          has({"https_proxy", "http_proxy"}, lower(name)) ||
          (finds_code && command_.kind != Kind::local))
        continue;
      const bool is_state = known_ && known_->server.home_files.contains(name);
      const auto path = finds_code ? std::nullopt : mount(name, value, is_state);
      path ? variables_.set_plain(name, *path) : variables_.pass(name);
    }
    for (const std::string& name : entry_.forwarded) {
      if (!plain_.env.contains(name)) variables_.pass(name);
    }
  }

  // The user's own home stays out of every box.
  void give_home(const std::string& value) {
    if (is_within(follow_links(home_folder()).end, paths_.locate(value).real) &&
        !paths_.locate(value).real.empty())
      return;
    const auto path = mount("HOME", value);
    if (path) variables_.set_plain("HOME", *path);
    has_given_home_ = path.has_value();
  }

  // A local server has the system's folders already.
  std::optional<std::string> mount(const std::string& name, const std::string& value,
                                   bool is_state = false) {
    const auto holds_it = [&](const char* folder) { return is_within(value, folder); };
    if (command_.kind == Kind::local && std::ranges::any_of(profiles::kSystemFolders, holds_it))
      return std::nullopt;
    return mounts_.mount_value(name, value, is_state);
  }

  std::string mount_argument(size_t at, const std::string& name, const std::string& value) {
    const bool is_script = has_script_ending(value);
    if (is_script) scripts_.push_back(paths_.locate(value).real);
    if (at < command_.launcher_arg_count)
      return is_script && !has(command_.args, "--directory") ? paths_.for_run(value)
                                                             : client_.with_home(value);
    if (is_script && command_.kind == Kind::package && !name.starts_with("--config")) {
      has_local_code_ = true;
      return mounts_.mount_script(value);
    }
    const auto path = mount(name, value);
    if (!path && !client_.expand(value) && value.starts_with("${") && !names_secret(name) &&
        !made_up_url(std::string(cut(value, '}').first)))
      boxed_.notes.push_back(fmt::format("if {} is a path, add a --mount for it", value));
    return path.value_or(value);
  }

  Strings server_args() {
    Strings args = command_.args;
    const NamedValues values = named_values_in(args);
    // A container's arguments are paths inside it.
    for (size_t at = 0; at < args.size() && command_.kind != Kind::container; ++at) {
      const auto& [name, value] = values[at];
      if (value.empty()) continue;
      args[at].replace(args[at].size() - value.size(), value.size(),
                       mount_argument(at, name, value));
    }
    args = variables_.without_secrets(args);
    if (known_) append(args, known_->args);
    return args;
  }

  NamedValues given_values() const {
    NamedValues values = named_values_in(command_.args);
    values.insert(values.end(), variables_.values().begin(), variables_.values().end());
    return values;
  }

  // Such a host may be another one at the next start, or on a teammate's machine.
  bool takes_host_from_variable() const {
    NamedValues filled = given_values();
    NamedValues blanked = filled;
    Strings unknown;
    for (auto& [name, value] : filled) value = client_.expand_or_invent(value, unknown);
    for (auto& [name, value] : blanked) {
      while (const auto found = client_.find(value))
        value.replace(found->begin, found->end - found->begin, "*");
    }
    return hosts_named_in(filled) != hosts_named_in(blanked);
  }

  Strings needed_hosts() const {
    NamedValues values = given_values();
    // A password that only the client knows must not hide the host that follows it.
    for (auto& [name, value] : values) {
      Strings unknown;
      value =
          replace_all(client_.expand_or_invent(value, unknown), ClientVariables::kInvented, "*");
    }
    Strings hosts = known_ ? known_->server.hosts : Strings();
    append(hosts, hosts_named_in(values));
    return hosts;
  }

  LostLogins lost_logins() const {
    if (command_.kind == Kind::container) return {};
    const Strings passed = strings_of(variables_.values(), &NamedValues::value_type::first);
    Strings names{name_, command_.kind == Kind::local ? Path(command_.server).filename().string()
                                                      : command_.server};
    for (const std::string& name : passed) names.emplace_back(cut(name, '_').first);
    return LostLogins::find(names, scripts_, passed);
  }

  config::Options run_options() {
    config::Options options;
    options.add(kRun.name, name_);
    for (const std::string& policy : context_.policies) {
      const bool is_in_project = client_.is_shared() && is_within(policy, paths_.folder());
      options.add(kRun.policy, is_in_project
                                   ? "." / Path(policy).lexically_relative(paths_.folder())
                                   : Path(policy));
    }
    options.append(command_.options);
    if (known_) options.append(known_->options);
    if (known_ && !known_->server.note.empty()) boxed_.notes.push_back(known_->server.note);
    add_mounts(options);
    const Strings hosts = needed_hosts();
    const bool are_hosts_known = known_ && !takes_host_from_variable() &&
                                 !(known_->server.needs_host_of_entry && hosts.empty());
    const auto network = EntryNetwork::settle(options, hosts, context_.policies, are_hosts_known);
    append(boxed_.reach, network.reach);
    append(boxed_.notes, network.notes);
    options.append(variables_.options());

    if (!known_ && command_.kind != Kind::container && !has_given_home_) {
      options.add(kRun.data);
      boxed_.notes.emplace_back(
          "it starts with an empty home of its own, without its files in yours");
    }
    append(boxed_.notes, lost_logins().notes(options.has(kRun.data)));
    // A cached list would hide a change to local code, and a published port needs a live server.
    if (command_.kind != Kind::local && !has_local_code_ && !options.has(kRun.publish) &&
        (!known_ || known_->server.may_be_lazy))
      options.add(kRun.lazy);
    return options;
  }

  // A container saw nothing of the project before, so it gets none of it now.
  void add_mounts(config::Options& options) {
    using enum profiles::ProjectAccess;
    const bool is_container = command_.kind == Kind::container;
    for (const RunnerCommand::Mount& own : command_.mounts)
      mounts_.add_container_mount(own, command_.server.substr(command_.server.find("://") + 3));
    if (!is_container && (!known_ || known_->server.project != none)) mounts_.use_working_folder();
    const auto access = known_ ? known_->server.project : is_container ? none : read_only;
    EntryMounts::Layout layout =
        mounts_.lay_out(access, known_.has_value(), options.one(kRun.git) == "rw");
    options.append(layout.options);
    if (known_ && known_->server.edits_files && layout.written_workspace) {
      const std::string note = why_not_tracked(*layout.written_workspace);
      note.empty() ? options.add(kRun.track) : boxed_.notes.push_back(note);
    }
    if (known_ && known_->server.uses_roots && !layout.has_project)
      boxed_.notes.emplace_back(
          "it sees only the folders that the entry names; a client's roots add none");
    boxed_.reach = std::move(layout.reach);
    boxed_.missing_folders = std::move(layout.missing_folders);
  }

  // A folder that has yet to be made can't be mounted, and its path has been checked.
  void check_plan() const {
    EntryStart start = boxed_.start;
    if (!boxed_.missing_folders.empty()) start.run.options.remove(kRun.mount);
    // The client's project is never refused, and finding it takes most of a plan's time.
    if (config::Options& options = start.run.options; options.has(kRun.workspace_from_client) &&
                                                      !options.has(kRun.mount) &&
                                                      command_.kind != Kind::local) {
      options.remove(kRun.workspace_from_client);
      options.remove(kRun.workspace_mode);
      options.remove(kRun.track);
    }
    const sandbox::Plan plan = plan_of(start);
    if (plan.spec.exec) throw UsageError("its first argument would be taken for a plain command");
    if (start.run.options.has(kRun.workspace) && !plan.spec.mounts_at(plan.workspace.native()))
      throw UsageError(
          fmt::format("the box needs {} for itself; give the server a folder within it",
                      plan.workspace.string()));
  }

  const ClientEntry& entry_;
  const WrapContext& context_;
  const std::string name_;
  const ClientVariables client_;
  const PlainEntry plain_;
  const EntryPaths paths_;
  RunnerCommand command_;
  const bool is_engine_local_;
  EntryMounts mounts_;
  EntryVariables variables_;
  std::optional<KnownNeeds> known_;
  bool has_local_code_ = false;
  bool has_given_home_ = false;
  std::vector<Path> scripts_;
  BoxedEntry boxed_;
};

}  // namespace

BoxedEntry box_entry(const ClientEntry& entry, const WrapContext& context) {
  if (is_boxed(entry)) throw UsageError("it is in a box already");
  if (entry.remote && context.takes_remote) return box_remote_entry(entry, context);
  if (!entry.problem.empty()) throw UsageError(entry.problem);
  std::string note;
  if (runs_mcp_remote(entry, context)) {
    note = "wrap --remote would put mcp-box's own connector, and its login, in place of mcp-remote";
    try {
      if (context.takes_remote) return box_remote_entry(entry, context);
    } catch (const UsageError& reason) {
      note = std::string("it keeps mcp-remote: ") + reason.what();
    }
  }
  BoxedEntry boxed = EntryBoxer(entry, context).finish();
  if (!note.empty()) boxed.notes.push_back(note);
  return boxed;
}

bool is_boxed(const ClientEntry& entry) {
  return Path(entry.command).filename() == "mcp-box" || entry.command == own_executable();
}

}  // namespace box::clients
