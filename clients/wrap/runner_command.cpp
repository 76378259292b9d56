#include "clients/wrap/runner_command.hpp"

#include <fmt/format.h>

#include <map>

#include "base/error.hpp"
#include "base/os/files.hpp"
#include "config/run_options.hpp"

namespace box::clients {
namespace {

using config::kRun;

// Reads the options that come before a command's first operand.
class OptionReader {
 public:
  OptionReader(const Strings& words, size_t start) : words_(words), at_(start) {}

  // Moves to the next option. Returns false if the operand comes instead.
  bool next() {
    if (at_ == words_.size()) throw UsageError("it names no package or image");
    const std::string& word = words_[at_];
    if (word == "--" && ++at_ == words_.size()) return next();
    if (word == "--" || !word.starts_with('-')) return false;
    ++at_;
    flag_ = cut(word, '=').first;
    joined_ =
        contains(word, "=") ? std::optional<std::string>(cut(word, '=').second) : std::nullopt;
    return true;
  }

  bool is(const Strings& flags) const { return has(flags, flag_); }
  const std::string& flag() const { return flag_; }

  std::string value() {
    if (joined_) return *joined_;
    if (at_ == words_.size()) refuse();
    return words_[at_++];
  }

  [[noreturn]] void refuse() const {
    throw UsageError(fmt::format("its option {} has no equal in a box", flag_));
  }

  std::string operand() const { return words_[at_]; }
  Strings rest() const { return {words_.begin() + static_cast<ptrdiff_t>(at_) + 1, words_.end()}; }

 private:
  const Strings& words_;
  size_t at_;
  std::string flag_;
  std::optional<std::string> joined_;
};

RunnerCommand read_package(const std::string& scheme, OptionReader reader) {
  std::string package;
  while (reader.next()) {
    // To uvx, -p is the Python to use.
    if (package.empty() &&
        reader.is(scheme == "npx" ? Strings{"-p", "--package"} : Strings{"--from", "--spec"})) {
      package = reader.value();
    } else if (!reader.is({"-y", "--yes", "-q", "--quiet", "--silent", "--prefer-online",
                           "--prefer-offline", "--no-cache", "--refresh", "--isolated"})) {
      reader.refuse();
    }
  }
  const std::string named = package.empty() ? reader.operand() : package;
  if (named.starts_with('.') || named.starts_with('/') || named.starts_with('~') ||
      contains(named, ":") || contains(named, "${"))
    throw UsageError("it runs a local path, a repository or a variable, not a registry's package");
  if (has({"tsx", "ts-node", "node", "bun", "deno", "python", "fastmcp"}, cut(named, '@').first))
    throw UsageError(fmt::format(
        "it runs a local script through {}; put that in an image, and use docker://", named));
  RunnerCommand command{.server = scheme + "://" + named, .args = reader.rest()};
  if (!package.empty()) command.options.add(kRun.bin, reader.operand());
  return command;
}

std::string read_volume(const std::string& typed) {
  const Strings parts = split(typed, ':');
  const size_t count = parts.size();
  const bool has_mode = count > 2 && !parts.back().starts_with('/');
  const bool read_only = has_mode && has(split(parts.back(), ','), "ro");
  if (count < 2 || typed.find_first_of("/.~$") != 0)
    throw UsageError(fmt::format(
        "its volume {} can't be mounted in a box; copy that into a folder, and mount it",
        cut(typed, ':').first));
  return (has_mode ? typed.substr(0, typed.rfind(':')) : typed) + (read_only ? ":ro" : ":rw");
}

std::string read_mount(const std::string& typed) {
  std::map<std::string, std::string> fields;
  for (const std::string& field : split(typed, ','))
    fields[std::string(cut(field, '=').first)] = cut(field, '=').second;
  const bool read_only = (fields.contains("ro") || fields.contains("readonly")) &&
                         !has({"false", "0"}, fields["ro"] + fields["readonly"]);
  if (fields["type"] != "bind")
    throw UsageError("it mounts a volume; copy that into a folder, and mount it");
  return fmt::format("{}:{}:{}", fields["src"] + fields["source"],
                     fields["dst"] + fields["destination"] + fields["target"],
                     read_only ? "ro" : "rw");
}

RunnerCommand read_container(const std::string& engine, OptionReader reader) {
  RunnerCommand command{.is_container = true};
  if (engine == "podman") command.options.add(kRun.engine, engine);
  while (reader.next()) {
    if (reader.is({"-e", "--env"})) {
      command.variables.push_back(reader.value());
    } else if (reader.is({"-v", "--volume"})) {
      command.mounts.push_back(read_volume(reader.value()));
    } else if (reader.is({"--mount"})) {
      command.mounts.push_back(read_mount(reader.value()));
    } else if (reader.is({"-m", "--memory"})) {
      command.options.add(kRun.memory, reader.value());
    } else if (reader.is({"--cpus", "--pids-limit"})) {
      command.options.add(reader.is({"--cpus"}) ? kRun.cpus : kRun.pids, reader.value());
    } else if (reader.is({"--network", "--net"})) {
      const std::string network = reader.value();
      if (network == "none") command.options.add(kRun.network, network);
      if (!has({"none", "bridge", "default"}, network))
        throw UsageError(fmt::format("it joins the network {}, which a box can't", network));
    } else if (reader.is({"--security-opt"})) {
      if (!reader.value().starts_with("no-new-privileges")) reader.refuse();
    } else if (reader.is({"--name", "--pull", "--cap-drop", "--label", "-l", "--log-driver"})) {
      reader.value();
    } else if (!reader.is({"-i", "--interactive", "-it", "-ti", "-t", "--rm", "--init",
                           "--read-only", "-q", "--quiet"})) {
      reader.refuse();
    }
  }
  command.server = "docker://" + reader.operand();
  command.args = reader.rest();
  return command;
}

}  // namespace

RunnerCommand RunnerCommand::read(const Strings& words) {
  const std::string program = Path(words.at(0)).filename();
  const auto goes_on = [&](const Strings& next) {
    return words.size() > next.size() && std::equal(next.begin(), next.end(), words.begin() + 1);
  };
  if (program == "npx" || program == "uvx") return read_package(program, {words, 1});
  if (program == "pipx" && goes_on({"run"})) {
    RunnerCommand command = read_package("uvx", {words, 2});
    command.runs_pipx = true;
    return command;
  }
  if (program == "uv" && goes_on({"tool", "run"})) return read_package("uvx", {words, 3});
  if ((program == "docker" || program == "podman") && goes_on({"run"}))
    return read_container(program, {words, 2});
  throw UsageError(fmt::format(
      "it runs a local script or program ({}); put that in an image, and use docker://", program));
}

}  // namespace box::clients
