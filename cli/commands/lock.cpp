#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/text/diff.hpp"
#include "cli/subcommand.hpp"
#include "sandbox/manage/lock_draft.hpp"

namespace box::cli {
namespace {

constexpr Option kCheck{"check", "", "write nothing, and exit 1 if a server differs from the lock"};
constexpr Option kUpdate{"update", "",
                         "first get the newest packages and images that the file allows"};

int lock(const Invocation& given) {
  using Mode = sandbox::LockDraft::Mode;
  const bool checks = given.options.has(kCheck);
  const bool updates = given.options.has(kUpdate);
  if (checks && updates)
    throw UsageError("--check changes nothing, so it can't go with --update; keep one");
  const Mode mode = checks ? Mode::check : updates ? Mode::update : Mode::lock;
  const auto draft = sandbox::LockDraft::make(given, mode);
  const std::string file = draft.file;
  if (draft.before == draft.after) {
    say(file + " is up to date");
    return 0;
  }
  if (draft.before) print(line_diff(*draft.before, draft.after));
  if (checks) {
    say(draft.before ? "the servers differ from " + file + "; if that is right, run 'mcp-box lock'"
                     : "there is no " + file + "; run 'mcp-box lock'");
    return 1;
  }
  draft.write();
  say("wrote " + file);
  return 0;
}

}  // namespace

Subcommand lock_command() {
  return {.name = "lock",
          .synopsis = "[-f FILE] [NAME...] [options]",
          .summary = "Record a project's images, versions and definitions in mcp-box.lock",
          .options = {config::kDefaultFileOption, config::kTrustOption, kCheck, kUpdate, kRun.node,
                      kRun.python, kRun.with, kRun.apt, kRun.base, kRun.engine},
          .max_operands = kAnyNumber,
          .run = lock};
}

}  // namespace box::cli
