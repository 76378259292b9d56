#pragma once

#include "clients/wrap/file_rewrite.hpp"

namespace box::clients {

// Says what `mcp-box wrap` is to do.
struct WrapRequest {
  enum class Action { show, write, write_untried, undo };

  Action action = Action::show;
  // With no file, this client's files are taken, or else every client's in the working folder.
  std::optional<Path> file;
  std::optional<std::string> client;
  bool all_clients = false;  // Every client's files in the home folder are taken too.
  Strings policies;          // These are names or absolute paths.
  bool takes_remote = false;
  // The first is called for each file before it is changed, and the second afterwards.
  std::function<void(const Path& file, const FileRewrite&)> on_rewrite;
  std::function<void(const Path& file, const Path& backup)> on_written;
};

// Returns false if an entry failed in its box. It blocks, and throws an Error.
bool wrap_files(const WrapRequest& request, const launcher::BackendFactory& backends,
                const Starter& start);

}  // namespace box::clients
