#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/text/terminal.hpp"
#include "cli/subcommand.hpp"
#include "clients/wrap/file_rewrite.hpp"
#include "config/client_table.hpp"

namespace box::cli {
namespace {

constexpr Option kWrapClient{"client", "NAME",
                             "find this client's files, such as claude-code, cursor or vscode"};
constexpr Option kWrite{"write", "",
                        "build the images and change the file, not only show the diff"};
constexpr Option kNoBuild{"no-build", "", "leave the images for each server's first start"};
constexpr Option kUndo{"undo", "", "restore the entries, and keep other edits"};

using clients::FileRewrite;

void print_rewrite(const FileRewrite& rewrite, const Path& file) {
  if (rewrite.has_changes())
    print(fmt::format("--- {0}\n+++ {0}\n{1}", printable(file.native()), rewrite.diff()));
  for (const std::string& line : rewrite.report()) say(line);
  if (!rewrite.has_changes())
    say(fmt::format("nothing to change in {}{}", file.string(),
                    rewrite.has_entries() ? "" : ", which names no server"));
}

int wrap(const Invocation& given) {
  const bool undoes = given.options.has(kUndo);
  const bool writes = given.options.has(kWrite);
  const bool builds = writes && !given.options.has(kNoBuild);
  if (undoes && writes) throw UsageError("--write and --undo can't both hold; keep one");
  const auto client = given.options.one(kWrapClient);
  if (client) config::client_named(*client);
  const std::vector<Path> files =
      given.operands.empty() ? clients::find_client_files(client)
                             : std::vector<Path>{tidy(user_path(given.operands[0], "FILE"))};
  // A file that is broken stops the command before any other is changed.
  for (const Path& file : files) FileRewrite{file};
  int status = 0;
  for (const Path& file : files) {
    // A build is slow, and a client may write meanwhile, so the file is read again afterwards.
    const Strings unbuilt = builds ? FileRewrite::build_images(file) : Strings();
    if (!unbuilt.empty()) status = kFailureStatus;
    FileRewrite rewrite(file, writes || undoes);
    undoes ? rewrite.undo() : rewrite.wrap(unbuilt);
    print_rewrite(rewrite, file);
    if (!rewrite.has_changes()) continue;
    if (!undoes && !config::project_folder_of(file).empty())
      say("these entries now have this machine's paths; a team shares an mcp-box.yaml and 'mcp-box "
          "serve' instead");
    say(writes || undoes ? fmt::format("wrote {}; restart the client. The old file is {}",
                                       file.string(), rewrite.write().string())
                         : "nothing was written; add --write for that");
  }
  return status;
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
