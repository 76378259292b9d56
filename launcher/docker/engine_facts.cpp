#include "launcher/docker/engine_facts.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <ctime>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json/tree.hpp"
#include "base/os/paths.hpp"
#include "base/os/system.hpp"
#include "base/text/digest.hpp"
#include "launcher/docker/diagnosis.hpp"

namespace box::launcher {
namespace {

constexpr std::time_t kKeptSeconds = std::time_t{24} * 3600;

// A VM has another kernel, and an engine outside our own container another host name.
bool is_this_machine(const json::Tree& info) {
  utsname here{};
  ::uname(&here);
  return json::text_at(info, "/KernelVersion") == here.release &&
         json::text_at(info, "/Name") == here.nodename;
}

// Docker uses the kernel's names.
std::string architecture_of(const std::string& machine) {
  return machine == "x86_64" ? "amd64" : machine == "aarch64" ? "arm64" : machine;
}

EngineFacts of_docker(const json::Tree& info) {
  const std::string security = join(json::texts_at(info, "/SecurityOptions"), " ");
  return {
      .rootless = contains(security, "name=rootless"),
      .selinux = contains(security, "name=selinux"),
      .snap = json::text_at(info, "/DockerRootDir").starts_with("/var/snap/"),
      .remaps_users = contains(security, "name=userns"),
      .local = docker_endpoint().starts_with("unix://") && is_this_machine(info),
      .limits_memory = json::at(info, "/MemoryLimit") == true,
      .limits_cpus = json::at(info, "/CpuCfsQuota") == true,
      .limits_pids = json::at(info, "/PidsLimit") == true,
      .architecture = architecture_of(json::text_at(info, "/Architecture")),
      .id = json::text_at(info, "/ID") + " " + json::text_at(info, "/Name"),
  };
}

EngineFacts of_podman(const json::Tree& host) {
  const bool rootless = json::at(host, "/security/rootless") == true;
  const bool old_cgroups = json::at(host, "/cgroupVersion") == "v1";
  const Strings controllers =
      rootless && old_cgroups ? Strings() : json::texts_at(host, "/cgroupControllers");
  return {
      .podman = true,
      .rootless = rootless,
      .selinux = json::at(host, "/security/selinuxEnabled") == true,
      .local = json::at(host, "/serviceIsRemote") != true,
      .needs_runc = old_cgroups && json::at(host, "/ociRuntime/name") == "crun",
      .limits_memory = has(controllers, "memory"),
      .limits_cpus = has(controllers, "cpu"),
      .limits_pids = has(controllers, "pids"),
      .architecture = json::text_at(host, "/arch"),
      .id = json::text_at(host, "/hostname") + " " + json::text_at(host, "/remoteSocket/path"),
  };
}

Command info_command(const Engine& engine) {
  return engine.command({"info", "--format", "{{json .}}"});
}

// Changes when the engine's socket is made anew.
std::string life_of_engine() {
  const std::string endpoint = docker_endpoint();
  struct stat socket {};
  ::stat(endpoint.substr(endpoint.find("//") + 2).c_str(), &socket);
  return fmt::format("{} {} {}\n", trim(boot_id()), socket.st_ino, socket.st_ctime);
}

// Only what the facts are read from: the rest of `info` can hold a proxy's password.
std::string worth_keeping(const json::Tree& info) {
  json::OrderedTree kept;
  for (const char* key : {"host", "SecurityOptions", "DockerRootDir", "KernelVersion", "Name",
                          "MemoryLimit", "CpuCfsQuota", "PidsLimit", "Architecture", "ID"}) {
    if (info.contains(key)) kept[key] = info[key];
  }
  return json::serialize(kept);
}

std::optional<EngineFacts> recall(const Path& file) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0 || std::time(nullptr) - status.st_mtime > kKeptSeconds)
    return std::nullopt;
  try {
    const std::string text = read_file(file).value_or("");
    if (text.starts_with(life_of_engine())) return facts_from_info(cut(text, '\n').second);
  } catch (const Error&) {  // The engine is asked again.
  }
  return std::nullopt;
}

}  // namespace

EngineFacts facts_from_info(std::string_view text) {
  const json::Tree info = json::parse_tree(text);
  if (json::at(info, "/host").is_object()) return of_podman(json::at(info, "/host"));
  if (!json::text_at(info, "/KernelVersion").empty()) return of_docker(info);
  // Some versions of Docker's CLI exit with 0 when there is no engine.
  throw Failure(explain_engine_failure({.err = join(json::texts_at(info, "/ServerErrors"), "\n")}));
}

FactFinder::FactFinder(Loop& loop, const Engine& engine, std::function<void()> on_found,
                       std::function<void(const std::string&)> on_failed) {
  const std::string which =
      join({engine.program(), docker_endpoint(), environment("CONTAINER_HOST"),
            environment("CONTAINER_CONNECTION")},
           "\n");
  file_ = state_folder() / "engines" / sha256_hex(which).substr(0, 16);
  facts_ = recall(file_);
  if (facts_) return;
  query_.emplace(
      loop, info_command(engine), kQueryLimit,
      [this, found = std::move(on_found), failed = std::move(on_failed)](const Captured& answer) {
        try {
          facts_ = facts_from_info(output_of(answer));
          make_private_folder(file_.parent_path());
          if (facts_->local)
            replace_file(file_, life_of_engine() + worth_keeping(json::parse_tree(answer.out)));
        } catch (const Error& error) {
          failed(error.what());
          return;
        }
        found();
      });
}

void FactFinder::forget() {
  std::error_code ignored;
  std::filesystem::remove(file_, ignored);
}

EngineFacts FactFinder::ask(const Engine& engine) {
  return facts_from_info(output_of(capture(info_command(engine), kQueryLimit)));
}

}  // namespace box::launcher
