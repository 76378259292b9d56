#include "launcher/docker/engine_facts.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <ctime>

#include "base/error.hpp"
#include "base/json/object.hpp"
#include "base/json/scanner.hpp"
#include "base/os/linux.hpp"
#include "base/os/paths.hpp"
#include "base/text/digest.hpp"
#include "launcher/docker/diagnosis.hpp"

namespace box::launcher {
namespace {

constexpr std::time_t kKeptSeconds = std::time_t{24} * 3600;

// A VM has another kernel, and an engine outside our own container another host name.
bool is_this_machine(json::View kernel, json::View host_name) {
  utsname here{};
  ::uname(&here);
  return kernel.equals(here.release) && host_name.equals(here.nodename);
}

EngineFacts of_docker(json::View info) {
  const std::string security = join(info["SecurityOptions"].texts(), " ");
  return {
      .rootless = contains(security, "name=rootless"),
      .selinux = contains(security, "name=selinux"),
      .snap = info["DockerRootDir"].text().starts_with("/var/snap/"),
      .remaps_users = contains(security, "name=userns"),
      .local = docker_endpoint().starts_with("unix://") &&
               is_this_machine(info["KernelVersion"], info["Name"]),
      .limits_memory = info["MemoryLimit"].is_true(),
      .limits_cpus = info["CpuCfsQuota"].is_true(),
      .limits_pids = info["PidsLimit"].is_true(),
  };
}

EngineFacts of_podman(json::View host) {
  const bool rootless = host["security"]["rootless"].is_true();
  const bool old_cgroups = host["cgroupVersion"].equals("v1");
  const Strings controllers =
      rootless && old_cgroups ? Strings() : host["cgroupControllers"].texts();
  return {
      .podman = true,
      .rootless = rootless,
      .selinux = host["security"]["selinuxEnabled"].is_true(),
      .local = !host["serviceIsRemote"].is_true(),
      .needs_runc = old_cgroups && host["ociRuntime"]["name"].equals("crun"),
      .limits_memory = has(controllers, "memory"),
      .limits_cpus = has(controllers, "cpu"),
      .limits_pids = has(controllers, "pids"),
  };
}

Command info_command(const Engine& engine) {
  return engine.command({"info", "--format", "{{json .}}"});
}

EngineFacts from_answer(const Captured& answer) {
  if (answer.status != 0) throw Failure(explain_engine_failure(answer));
  return facts_from_info(answer.out);
}

// Changes when the engine's socket is made anew.
std::string life_of_engine() {
  const std::string endpoint = docker_endpoint();
  struct stat socket {};
  ::stat(endpoint.substr(endpoint.find("//") + 2).c_str(), &socket);
  return fmt::format("{} {} {}\n", trim(boot_id()), socket.st_ino, socket.st_ctime);
}

// Only what the facts are read from: the rest of `info` can hold a proxy's password.
std::string worth_keeping(json::View info) {
  json::Object kept;
  for (const char* key : {"host", "SecurityOptions", "DockerRootDir", "KernelVersion", "Name",
                          "MemoryLimit", "CpuCfsQuota", "PidsLimit"}) {
    if (info[key]) kept.raw(key, info[key].raw());
  }
  return kept.str();
}

std::optional<EngineFacts> recall(const Path& file) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0 || std::time(nullptr) - status.st_mtime > kKeptSeconds) {
    return std::nullopt;
  }
  try {
    const std::string text = read_file(file).value_or("");
    if (text.starts_with(life_of_engine())) return facts_from_info(cut(text, '\n').second);
  } catch (const Error&) {  // The engine is asked again.
  }
  return std::nullopt;
}

}  // namespace

EngineFacts facts_from_info(std::string_view text) {
  const json::View info = json::parse(text);
  if (info["host"].is_object()) return of_podman(info["host"]);
  if (!info["KernelVersion"].text().empty()) return of_docker(info);
  // Some versions of Docker's CLI exit with 0 when there is no engine.
  throw Failure(explain_engine_failure({.err = join(info["ServerErrors"].texts(), "\n")}));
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
          facts_ = from_answer(answer);
          make_private_folder(file_.parent_path());
          if (facts_->local)
            replace_file(file_, life_of_engine() + worth_keeping(json::parse(answer.out)));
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
  return from_answer(capture(info_command(engine), kQueryLimit));
}

}  // namespace box::launcher
