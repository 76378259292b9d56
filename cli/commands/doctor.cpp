#include <algorithm>

#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "cli/subcommand.hpp"
#include "sandbox/manage/doctor.hpp"

namespace box::cli {
namespace {

using sandbox::Check;

int doctor(const Invocation& invocation) {
  const std::vector<Check> checks = sandbox::check_setup(invocation.options, launcher::backend_for);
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
