#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/linux.hpp"
#include "base/os/paths.hpp"
#include "base/text/digest.hpp"
#include "base/text/terminal.hpp"
#include "sandbox/manage/boundary.hpp"
#include "cli/subcommand.hpp"
#include "launcher/docker/diagnosis.hpp"
#include "launcher/docker/inventory.hpp"
#include "launcher/placement.hpp"
#include "launcher/image/probe_image.hpp"
#include "sandbox/plan/plan.hpp"

namespace box::cli {
namespace {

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

std::string describe_images(const launcher::Engine& engine) {
  const Strings images = launcher::our_images(engine);
  Strings built;
  for (const std::string& name : profiles::built_in_names()) {
    if (has(images, profiles::Server::named(name).image)) built.push_back(name);
  }
  if (built.size() == profiles::built_in_names().size()) return "every built-in server is built";
  return fmt::format("built: {}; 'mcp-box build SERVER' makes another ahead of its first start",
                     built.empty() ? "none" : join(built, ", "));
}

class Doctor {
 public:
  explicit Doctor(const config::Options& options) : options_(options) {}

  std::vector<Check> examine() {
    std::string wanted;
    const bool has_settings = check("settings", [&] {
      wanted = config::Settings::load().engine_for(options_);
      return (settings_folder() / "config.yaml").string() +
             (read_file(settings_folder() / "config.yaml") ? "" : " is not there, and not needed");
    });
    const bool has_state = check("state folder", check_state_folder);
    if (!has_settings || !check("engine", [&] {
          return engine_.emplace(launcher::Engine::find(wanted)).program().string();
        }))
      return checks_;
    const bool answers = check("permissions", [&] {
      facts_ = launcher::FactFinder::ask(*engine_);
      return fmt::format("the engine answers: {}{}, {}", facts_.rootless ? "rootless " : "",
                         facts_.podman ? "Podman" : "Docker",
                         facts_.local ? "on this kernel" : "remote or in a virtual machine");
    });
    if (!answers) return checks_;
    check("images", [&] { return describe_images(*engine_); });
    if (has_state) check("box", [&] { return prove_boundary(); });
    checks_.insert(checks_.end(), inside_.begin(), inside_.end());
    return checks_;
  }

 private:
  template <typename Action>
  bool check(const char* name, const Action& action) {
    try {
      checks_.push_back({name, true, action()});
    } catch (const Error& error) {
      checks_.push_back({name, false, error.what()});
    }
    return checks_.back().passed;
  }

  // Through `run`, as a client would start it.
  std::string prove_boundary() {
    const launcher::ProbeImage image(*engine_, facts_);
    const FolderRemover workspace(std::filesystem::temp_directory_path() /
                                  ("mcp-box-doctor-" + random_hex(6)));
    make_private_folder(workspace.path());
    Strings words{"docker://" + image.name(), "--exec", "--name", "doctor", "--engine",
                  engine_->program()};
    const sandbox::Plan plain = sandbox::Plan::from(parse_invocation(run_command(), words));
    // The limits then fail below, and the rest is still proved.
    if (!facts_.limits_memory) append(words, {"--memory", "none"});
    if (!facts_.limits_pids) append(words, {"--pids", "none"});
    const bool mounts = facts_.local && !facts_.selinux && !facts_.snap;
    if (mounts) append(words, {"--workspace", workspace.path()});
    const auto placement = launcher::Placement::choose(
        sandbox::Plan::from(parse_invocation(run_command(), words)).spec, facts_,
        launcher::find_image(*engine_, image.name()).value_or(launcher::Image()));
    checks_.push_back({"transport", true,
                       placement.direct ? "direct, by passed pipes"
                                        : "the engine's stream, with no allow lists, as " +
                                              placement.why_not_direct});

    words.insert(words.begin(), {running_executable(), "run"});
    const Captured answer = capture({words}, kBoxLimit);
    if (answer.status != 0)
      throw Failure(answer.timed_out ? "it did not end in a minute; see whether 'docker run' works"
                                     : launcher::last_lines(answer.err));
    inside_ = check_boundary(
        answer.out, {placement.uid, plain.spec.memory.value_or(0), plain.spec.pids.value_or(0)});
    if (mounts) {
      struct stat made {};
      const bool ours =
          ::stat((workspace.path() / "doctor").c_str(), &made) == 0 && made.st_uid == ::getuid();
      inside_.push_back({"workspace", ours,
                         ours ? "a file made there is yours"
                              : "a file made there is not yours; turn the engine's userns-remap "
                                "off, or use a rootless engine"});
    }
    return "it starts, and reports from inside";
  }

  const config::Options& options_;
  std::optional<launcher::Engine> engine_;
  launcher::EngineFacts facts_;
  std::vector<Check> checks_;
  std::vector<Check> inside_;
};

int doctor(const Invocation& invocation) {
  const std::vector<Check> checks = Doctor(invocation.options).examine();
  std::vector<Strings> rows;
  std::string lines;
  for (const Check& check : checks) {
    rows.push_back({check.passed ? "ok" : "FAILED", check.name, check.detail});
    lines += json::Object()
                 .text("check", check.name)
                 .flag("ok", check.passed)
                 .text("detail", check.detail)
                 .str() +
             "\n";
  }
  print(invocation.options.has("json") ? lines : format_table(rows));
  return std::all_of(checks.begin(), checks.end(), [](const Check& check) { return check.passed; })
             ? 0
             : 1;
}

}  // namespace

Subcommand doctor_command() {
  return {.name = "doctor",
          .synopsis = "[options]",
          .summary = "Check the set-up, and prove the boundary in a real sandbox",
          .options = {kJsonOption, config::run_option("engine")},
          .run = doctor};
}

}  // namespace box::cli
