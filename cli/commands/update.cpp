#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "cli/pin_changes.hpp"
#include "cli/subcommand.hpp"
#include "sandbox/manage/package_update.hpp"

namespace box::cli {
namespace {

constexpr Option kTakeAll{.name = "yes", .help = "switch without asking", .letter = 'y'};

std::string describe_trial(const sandbox::PackageUpdate& trial) {
  if (!trial.after().tool_count) {
    return printable(fmt::format("warning: the new version lists no tools{}: {}",
                                 trial.before().tool_count
                                     ? ", though the old one does"
                                     : " without its keys and network, like the old one",
                                 trial.after().problem)) +
           "\n";
  }
  const std::string changes = describe_offer_changes(trial.before().offer, trial.after().offer);
  return changes.empty() ? fmt::format("its {} tool(s) are the same\n", *trial.after().tool_count)
                         : changes;
}

// Returns false if the new version is broken.
bool update_package(const sandbox::InstalledPackage& package, const Options& options) {
  const auto tell = [&](const std::string& text) {
    print(printable(package.record.server + ": " + text) + "\n");
  };
  sandbox::PackageUpdate trial(package, options, launcher::backend_for);
  const std::string version = trial.find_version();
  if (version.empty() || version == package.version) {
    tell(version.empty() ? "its version is left to your flake" : version + " is the newest");
    return true;
  }
  if (sandbox::is_older_version(version, package.version)) {
    tell(fmt::format(
        "it has {}, and the registry now offers the older {}; 'mcp-box build' would take that",
        package.version, version));
    return true;
  }
  if (trial.is_held()) {
    tell(fmt::format("the newest is {}, but its entry names {}; edit the entry to switch", version,
                     package.version));
    return true;
  }
  trial.try_version(version);
  tell(fmt::format("{} -> {}", package.version, version));
  print(describe_trial(trial));
  // Only a person may switch from a version that starts to one that doesn't.
  const bool is_broken = trial.before().tool_count && !trial.after().tool_count;
  const bool switches =
      options.has(kTakeAll) ? !is_broken : user_agrees("Switch to " + version + "?");
  if (switches) trial.take();
  print("\n");
  tell(switches ? "switched to " + version + "; restart your client to use it"
                : "it stays at " + package.version);
  return switches || !is_broken;
}

int update(const Invocation& given) {
  const auto packages = sandbox::installed_packages(given, launcher::backend_for);
  if (packages.empty()) say("no npx:// or uvx:// server has been built, outside a project's lock");
  int status = 0;
  for (const sandbox::InstalledPackage& package : packages) {
    try {
      if (!update_package(package, given.options)) status = 1;
    } catch (const Error& error) {
      if (error.status() > kFailureStatus) throw;  // A signal has come.
      say(fmt::format("{} was not updated: {}", package.record.server, error.what()));
      status = 1;
    }
  }
  return status;
}

}  // namespace

Subcommand update_command() {
  return {.name = "update",
          .synopsis = "[NAME...] [--yes]",
          .summary = "Find newer versions of package servers, show how they differ, and switch",
          .options = {kTakeAll, kRun.engine},
          .max_operands = kAnyNumber,
          .run = update};
}

}  // namespace box::cli
