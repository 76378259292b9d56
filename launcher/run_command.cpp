#include "launcher/run_command.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace box::launcher {
namespace {

constexpr size_t kMaxVariableLine = 65'000;

// --mount takes CSV, so a comma in a path could otherwise add options.
std::string csv_field(const std::string& field) {
  if (field.find_first_of(",\"") == std::string::npos) return field;
  return "\"" + replace_all(field, "\"", "\"\"") + "\"";
}

void add_mount(Words& words, const Mount& mount) {
  append(words,
         {"--mount",
          fmt::format("type=bind,{},{}{}", csv_field("source=" + mount.source.string()),
                      csv_field("target=" + mount.target), mount.read_only ? ",readonly" : "")});
}

void add_scratch_folders(Words& words, const Spec& spec, const Placement& placement) {
  const auto add = [&](std::string_view target, std::string_view options) {
    if (spec.mounts_at(target)) return;
    append(words, {"--tmpfs", fmt::format("{}:rw,nosuid,nodev,{},uid={},gid={}", target, options,
                                          placement.uid, placement.gid)});
  };
  add("/tmp", "noexec,size=512m,mode=1777");
  add("/run", "noexec,size=16m,mode=755");
  // Programs unpack helpers into their caches, and people build in a workspace.
  add(kHome, "exec,size=512m,mode=700");
  add(kWorkspace, "exec,size=512m,mode=755");
}

void add_limits(Words& words, const Spec& spec) {
  if (spec.memory) {
    const std::string bytes = std::to_string(*spec.memory);
    append(words, {"--memory", bytes, "--memory-swap", bytes});
  }
  if (spec.cpus) append(words, {"--cpus", fmt::to_string(*spec.cpus)});
  if (spec.pids) append(words, {"--pids-limit", std::to_string(*spec.pids)});
}

}  // namespace

Words run_arguments(const Spec& spec, const Placement& placement) {
  Words words{"run",    "--rm",  "--interactive", "--init",
              "--pull", "never", "--name",        placement.container};
  append(words, {"--label", "mcp-box.sandbox=" + spec.id});
  append(words, {"--label", "mcp-box.server=" + spec.server.typed});
  append(words, {"--read-only", "--cap-drop", "ALL", "--security-opt", "no-new-privileges"});
  append(words, {"--user", fmt::format("{}:{}", placement.uid, placement.gid)});
  append(words, {"--network", spec.bridge ? "bridge" : "none"});
  // The default log driver would keep every result, and a health check runs beside the server.
  append(words, {"--log-driver", "none", "--no-healthcheck"});
  add_limits(words, spec);
  add_scratch_folders(words, spec, placement);
  for (const Mount& mount : spec.mounts) add_mount(words, mount);
  // A stranger's image may need its own working folder to find its entry point.
  if (spec.server.kind != profiles::Server::Kind::image) append(words, {"--workdir", kWorkspace});
  append(words, {"--env-file", fmt::format("/dev/fd/{}", kVariablesFd)});
  if (spec.exec && !spec.args.empty()) words.emplace_back("--entrypoint=");
  words.push_back(placement.image);
  append(words, spec.args);
  return words;
}

std::string variables_file(const Spec& spec) {
  std::string file = fmt::format("HOME={}\n", kHome);
  for (const auto& [name, value] : spec.variables) {
    if (value.find_first_of("\r\n") != std::string::npos || !is_valid_utf8(value) ||
        name.size() + value.size() > kMaxVariableLine) {
      throw UsageError(fmt::format(
          "the engine can't pass {} whole: it takes one line of UTF-8, under 64 KiB. Put the value "
          "in a file in the workspace",
          name));
    }
    file += fmt::format("{}={}\n", name, value);
  }
  return file;
}

}  // namespace box::launcher
