#include "sandbox/manage/doctor.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/loop/child.hpp"
#include "base/os/paths.hpp"
#include "base/os/system.hpp"
#include "base/text/digest.hpp"
#include "base/text/excerpt.hpp"
#include "config/settings.hpp"
#include "launcher/placement.hpp"
#include "sandbox/plan/plan.hpp"
#include "sandbox/plan/plan_policy.hpp"
#include "sandbox/plan/policies.hpp"

namespace box::sandbox {
namespace {

using config::kRun;

constexpr Milliseconds kBoxLimit{60'000};

std::string check_state_folder() {
  const Path folder = state_folder();
  try {
    make_private_folder(folder);
    if (!write_all(nameless_file(folder).get(), "?"))
      fail_with_errno("write in " + folder.string());
  } catch (const Failure& failure) {
    throw Failure(std::string(failure.what()) +
                  "; make room or take it over with chown, or set MCP_BOX_HOME");
  }
  struct stat status {};
  if (::stat(folder.c_str(), &status) != 0 || (status.st_mode & 077U) != 0)
    throw Failure(fmt::format("other users can look into {}; run: {}", folder.string(),
                              shell_line({"chmod", "700", folder})));
  return folder.string() + ", for you alone";
}

std::string describe_images(launcher::Backend& backend) {
  const Strings images = backend.images();
  Strings built;
  for (const std::string& name : profiles::built_in_names()) {
    if (has(images, profiles::Server::named(name).image)) built.push_back(name);
  }
  if (built.size() == profiles::built_in_names().size()) return "every built-in server is built";
  return fmt::format("built: {}; 'mcp-box build SERVER' makes another ahead of its first start",
                     built.empty() ? "none" : join(built, ", "));
}

std::string describe_floor() {
  return std::string(kFloorFile) +
         (read_floor() ? " holds for every server" : " is not there, and not needed");
}

// Adds a line for each rule that every server gets, besides those of `dev`.
void add_shared_rules(std::vector<Check>& checks) {
  constexpr size_t kLongestValue = 100;
  for (const auto& [key, value, origin] : plan_of_policies({}).origins) {
    if (origin.starts_with("dev:") && !origin.ends_with("(floor)")) continue;
    checks.push_back(
        {"rule", true, fmt::format("{}: {}, from {}", key, head(value, kLongestValue), origin)});
  }
  const config::ProjectServer defaults = config::Settings::load().read_defaults();
  // A value may be a password.
  for (const config::Options::Given& given : defaults.options.given()) {
    if (policy_option_for(given.option.name) == nullptr)
      checks.push_back({"default", true, given.option.flag() + ", from " + given.place});
  }
}

std::string describe_transport(const launcher::Placement& placement) {
  if (placement.transport == launcher::Transport::direct) return "direct, by passed pipes";
  return fmt::format("{}, as {}",
                     placement.has_init() ? "shared, on the engine's stream"
                                          : "attach, with no init and no allow lists",
                     placement.reason);
}

// Runs the probe image through `mcp-box run`, as a client would start a server. Adds the transport
// to `checks`, and returns the checks of what the box reported.
std::vector<Check> run_probe_image(launcher::Backend& backend, const launcher::EngineFacts& facts,
                                   const std::string& image, std::vector<Check>& checks) {
  const FolderRemover workspace(std::filesystem::temp_directory_path() /
                                ("mcp-box-doctor-" + random_hex(6)));
  make_private_folder(workspace.path());
  config::Invocation run{.operands = {"docker://" + image}};
  run.options.add(kRun.exec);
  run.options.add(kRun.name, "doctor");
  run.options.add(kRun.engine, backend.program());
  // The user's defaults may lift what is to be proved.
  const launcher::Spec loosest = Plan::from(run).spec;
  if (loosest.bridge_network) run.options.add(kRun.network, "none");
  if (!loosest.memory || !loosest.pids) {
    run.options.add(kRun.memory, "2g");
    run.options.add(kRun.pids, "512");
  }
  const launcher::Spec usual = Plan::from(run).spec;
  // The checks of the limits then fail, and the rest is still proved.
  config::Options unlimited;
  if (!facts.limits_memory) unlimited.add(kRun.memory, "none");
  if (!facts.limits_pids) unlimited.add(kRun.pids, "none");
  run.options.overlay(unlimited);
  const bool mounts = facts.local && !facts.selinux && !facts.snap;
  if (mounts) run.options.add(kRun.workspace, workspace.path());
  const launcher::Spec spec = Plan::from(run).spec;
  const auto placement = launcher::Placement::choose(
      spec, facts, backend.find_image(image).value_or(launcher::Image()));
  checks.push_back({"transport", true, describe_transport(placement)});

  Command command{{running_executable(), "run", run.operands[0]}};
  append(command.words, run.options.to_arguments());
  const Captured result = capture(command, kBoxLimit);
  if (result.status != 0)
    throw Failure(result.timed_out ? "it did not end in a minute; see whether 'docker run' works"
                                   : last_lines(result.err));
  std::vector<Check> inside =
      check_boundary(result.out, {placement.uid, usual.memory.value_or(0), usual.pids.value_or(0)});
  if (!mounts || spec.workspace()->read_only) return inside;
  struct stat made {};
  const bool ours =
      ::stat((workspace.path() / "doctor").c_str(), &made) == 0 && made.st_uid == ::getuid();
  inside.push_back({"workspace", ours,
                    ours ? "a file made there is yours"
                         : "a file made there is not yours; turn the engine's userns-remap "
                           "off, or use a rootless engine"});
  return inside;
}

// Makes the probe image, and removes it when it goes out of scope.
struct ProbeImage {
  ~ProbeImage() {
    try {
      backend.remove_image(name);
    } catch (const Failure&) {
      // `mcp-box prune` will remove it.
    }
  }

  launcher::Backend& backend;
  std::string name = backend.make_probe_image();
};

}  // namespace

std::vector<Check> check_setup(const config::Options& options,
                               const launcher::BackendFactory& backends) {
  std::vector<Check> checks;
  const auto check = [&](const char* name, const std::function<std::string()>& action) {
    try {
      checks.push_back({name, true, action()});
    } catch (const Error& error) {
      checks.push_back({name, false, error.what()});
    }
    return checks.back().passed;
  };
  std::shared_ptr<launcher::Backend> backend;
  const bool has_settings = check("settings", [&] {
    backend = backends(config::Settings::load().engine_for(options));
    const Path file = config::Settings::file();
    return file.string() + (read_file(file) ? "" : " is not there, and not needed");
  });
  const bool has_floor = check("floor", describe_floor);
  try {
    if (has_settings && has_floor) add_shared_rules(checks);
  } catch (const UsageError& error) {
    checks.push_back({"default", false, error.what()});
  }
  const bool has_state = check("state folder", check_state_folder);
  if (!has_settings || !check("engine", [&] { return backend->program().string(); })) return checks;
  launcher::EngineFacts facts;
  const bool is_running = check("permissions", [&] {
    facts = backend->facts();
    return fmt::format("the engine answers: {}{}, {}", facts.rootless ? "rootless " : "",
                       facts.podman ? "Podman" : "Docker",
                       facts.local ? "on this kernel" : "remote or in a virtual machine");
  });
  if (!is_running) return checks;
  check("images", [&] { return describe_images(*backend); });
  if (!has_state || !has_floor) return checks;
  std::vector<Check> inside;
  check("box", [&] {
    const ProbeImage image{*backend};
    inside = run_probe_image(*backend, facts, image.name, checks);
    return "it starts, and reports from inside";
  });
  checks.insert(checks.end(), inside.begin(), inside.end());
  return checks;
}

}  // namespace box::sandbox
