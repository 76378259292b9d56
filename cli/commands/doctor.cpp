#include <nlohmann/json.hpp>

#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "cli/subcommand.hpp"
#include "sandbox/manage/doctor.hpp"

namespace box::cli {
namespace {

int doctor(const Invocation& given) {
  std::vector<Strings> rows;
  int status = 0;
  for (const sandbox::Check& check : sandbox::check_setup(given.options, launcher::backend_for)) {
    if (!check.passed) status = 1;
    rows.push_back({!check.passed      ? "FAILED"
                    : check.is_limited ? "note"
                                       : "ok",
                    check.name, check.detail});
    if (given.options.has(kJsonOption))
      print_json({{"check", check.name}, {"ok", check.passed}, {"detail", check.detail}});
  }
  if (!given.options.has(kJsonOption)) print(format_table(rows));
  return status;
}

}  // namespace

Subcommand doctor_command() {
  return {.name = "doctor",
          .synopsis = "[options]",
          .summary = "Check the set-up, and prove the boundary in a real sandbox",
          .options = {kJsonOption, kRun.engine},
          .run = doctor};
}

}  // namespace box::cli
