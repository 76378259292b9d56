#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/text/terminal.hpp"
#include "cli/subcommand.hpp"
#include "clients/wrap/wrap_files.hpp"
#include "config/client_table.hpp"

namespace box::cli {
namespace {

constexpr Option kWrapClient{"client", "NAME",
                             "find this client's files, such as claude-code, cursor or vscode"};
constexpr Option kWrite{"write", "",
                        "build the images and change the file, not only show the diff"};
constexpr Option kNoBuild{"no-build", "", "leave the images for each server's first start"};
constexpr Option kUndo{"undo", "", "restore the entries, and keep other edits"};

using Action = clients::WrapRequest::Action;

void print_rewrite(const Path& file, const clients::FileRewrite& rewrite, Action action) {
  if (rewrite.has_changes())
    print(fmt::format("--- {0}\n+++ {0}\n{1}", printable(file.native()), rewrite.diff()));
  for (const std::string& line : rewrite.report()) say(line);
  if (!rewrite.has_changes()) {
    return say(fmt::format("nothing to change in {}{}", file.string(),
                           rewrite.has_entries() ? "" : ", which names no server"));
  }
  if (action != Action::undo && !config::project_folder_of(file).empty())
    say("these entries now have this machine's paths; a team shares an mcp-box.yaml and 'mcp-box "
        "serve' instead");
  if (action == Action::show) say("nothing was written; add --write for that");
}

Action action_in(const Options& options) {
  if (!options.has(kWrite)) return options.has(kUndo) ? Action::undo : Action::show;
  if (options.has(kUndo)) throw UsageError("--write and --undo can't both hold; keep one");
  return options.has(kNoBuild) ? Action::write_without_images : Action::write;
}

int wrap(const Invocation& given) {
  clients::WrapRequest request{.action = action_in(given.options),
                               .client = given.options.one(kWrapClient)};
  if (request.client) config::client_named(*request.client);
  if (!given.operands.empty()) request.file = tidy(user_path(given.operands[0], "FILE"));
  request.on_rewrite = [&](const Path& file, const clients::FileRewrite& rewrite) {
    print_rewrite(file, rewrite, request.action);
  };
  request.on_written = [](const Path& file, const Path& backup) {
    say(fmt::format("wrote {}; restart the client. The old file is {}", file.string(),
                    backup.string()));
  };
  return clients::wrap_files(request, launcher::backend_for) ? 0 : kFailureStatus;
}

}  // namespace

Subcommand wrap_command() {
  return {.name = "wrap",
          .synopsis = "[FILE] [--write | --undo] [options]",
          .summary = "Put the servers in a client's config into sandboxes",
          .options = {kWrapClient, kWrite, kNoBuild, kUndo},
          .max_operands = 1,
          .run = wrap};
}

}  // namespace box::cli
