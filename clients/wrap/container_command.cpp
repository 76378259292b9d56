#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "clients/wrap/option_reader.hpp"
#include "clients/wrap/runner_command.hpp"
#include "config/run_options.hpp"
#include "policy/host_rule.hpp"

namespace box::clients {
namespace {

using config::kRun;

// The box has a /tmp of its own.
void add_scratch_folder(RunnerCommand& command, std::string_view folder) {
  if (folder != "/tmp") command.options.add(kRun.writable, std::string(folder));
}

void add_volume(RunnerCommand& command, std::string typed) {
  const size_t last = typed.rfind(':');
  const bool has_mode = last != std::string::npos && is_made_of(typed.substr(last + 1), ",");
  const bool read_only = has_mode && has(split(typed.substr(last + 1), ','), "ro");
  if (has_mode) typed.resize(last);
  // The last colon outside a variable's braces comes before the target.
  size_t colon = std::string::npos;
  for (size_t at = 0; at < typed.size(); ++at) {
    if (typed[at] == '{') at = std::min(typed.find('}', at), typed.size() - 1);
    if (typed[at] == ':') colon = at;
  }
  if (colon == std::string::npos) return add_scratch_folder(command, typed);
  const std::string source = typed.substr(0, colon);
  command.mounts.push_back({source, typed.substr(colon + 1), !read_only,
                            is_made_of(source, "._-") && !source.starts_with('.')});
}

void add_long_mount(RunnerCommand& command, const std::string& typed) {
  std::map<std::string, std::string> fields;
  for (const std::string& field : split(typed, ','))
    fields[std::string(cut(field, '=').first)] = cut(field, '=').second;
  const bool read_only = (fields.contains("ro") || fields.contains("readonly")) &&
                         !has({"false", "0"}, fields["ro"] + fields["readonly"]);
  const std::string source = fields["src"] + fields["source"];
  const std::string target = fields["dst"] + fields["destination"] + fields["target"];
  if (source.empty()) return add_scratch_folder(command, target);
  const bool is_volume = fields["type"] != "bind";
  if (is_volume && (!is_made_of(source, "._-") || source.starts_with('.')))
    throw UsageError(fmt::format("'{}' is not a volume's name", source));
  command.mounts.push_back({source, target, !read_only, is_volume});
}

void add_port(RunnerCommand& command, const std::string& typed) {
  const Strings parts = split(replace_all(typed, "/tcp", ""), ':');
  if (parts.empty()) throw UsageError("its option -p names no port");
  const std::string on_host = parts.size() > 1 ? parts[parts.size() - 2] : "";
  const std::string port = on_host.empty() ? parts.back() : on_host + ":" + parts.back();
  command.options.add(kRun.publish, port);
  if (parts[0] != "127.0.0.1")
    command.notes.push_back(fmt::format("-p became --publish {}, for this machine only", port));
}

// A box always knows the user's machine as host.docker.internal.
void add_named_address(RunnerCommand& command, const std::string& typed) {
  const auto [name, address] = cut(typed, contains(typed, "=") ? '=' : ':');
  if (name == policy::kUsersMachine && address == "host-gateway") return;
  command.options.add(
      kRun.add_host, fmt::format("{}:{}", name, address == "host-gateway" ? "127.0.0.1" : address));
  command.options.add(kRun.allow_host, std::string(name));
}

void join_network(RunnerCommand& command, const std::string& network) {
  if (network == "none") {
    command.options.add(kRun.network, network);
  } else if (network == "host") {
    command.notes.emplace_back(
        "--network host is gone; --allow-host localhost:PORT opens a port of yours to it, and "
        "--publish PORT one of its to you");
  } else if (network != "bridge" && network != "default") {
    throw UsageError(fmt::format(
        "it joins the network {}, which a box can't; publish the ports that it uses there, and "
        "point it at localhost",
        network));
  }
}

void read_container_option(RunnerCommand& command, OptionReader& reader) {
  if (reader.is({"-e", "--env"})) {
    command.variables.push_back(reader.value());
  } else if (reader.is({"--env-file"})) {
    command.env_files.push_back(reader.value());
  } else if (reader.is({"-v", "--volume"})) {
    add_volume(command, reader.value());
  } else if (reader.is({"--mount"})) {
    add_long_mount(command, reader.value());
  } else if (reader.is({"--tmpfs"})) {
    add_scratch_folder(command, cut(reader.value(), ':').first);
  } else if (reader.is({"-p", "--publish"})) {
    add_port(command, reader.value());
  } else if (reader.is({"--add-host"})) {
    add_named_address(command, reader.value());
  } else if (reader.is({"--network", "--net"})) {
    join_network(command, reader.value());
  } else if (reader.is({"-w", "--workdir"})) {
    command.options.add(kRun.workdir, reader.value());
  } else if (reader.is({"-u", "--user"})) {
    command.notes.push_back(fmt::format(
        "it runs as you, not as {}; --user image runs it as the image's user", reader.value()));
  } else if (reader.is({"-m", "--memory"})) {
    command.options.add(kRun.memory, reader.value());
  } else if (reader.is({"--cpus", "--pids-limit"})) {
    command.options.add(reader.is({"--cpus"}) ? kRun.cpus : kRun.pids, reader.value());
  } else if (reader.is({"--security-opt"})) {
    if (!reader.value().starts_with("no-new-privileges")) reader.refuse();
  } else if (reader.is({"--platform", "--shm-size", "--hostname", "-h", "--dns"})) {
    command.notes.push_back(fmt::format("{} {} is dropped", reader.flag(), reader.value()));
  } else if (reader.is({"--name", "--pull", "--cap-drop", "--label", "-l", "--log-driver", "-a",
                        "--attach", "--stop-timeout"})) {
    reader.value();
  } else if (!reader.is({"-i", "--interactive", "-it", "-ti", "-t", "--tty", "--rm", "--init",
                         "--read-only", "-q", "--quiet"})) {
    reader.refuse();
  }
}

}  // namespace

RunnerCommand read_container_command(const Strings& words, size_t start) {
  RunnerCommand command{.kind = RunnerCommand::Kind::container};
  if (Path(words[0]).stem() == "podman") command.options.add(kRun.engine, "podman");
  OptionReader reader(words, start, "evpwum");
  while (reader.next()) read_container_option(command, reader);
  command.server = "docker://" + reader.operand();
  command.args = reader.rest();
  return command;
}

}  // namespace box::clients
