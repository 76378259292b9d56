#include "clients/wrap/wrap_files.hpp"

#include <fmt/format.h>

#include <set>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "config/client_table.hpp"

namespace box::clients {
namespace {

std::vector<Path> find_client_files(const std::optional<std::string>& named) {
  std::vector<Path> files;
  std::set<Path> seen;
  Strings tried;
  Strings installed;
  for (const config::Client& client : config::supported_clients()) {
    if (named.value_or(std::string(client.name)) != client.name) continue;
    for (const Path& file : client.files()) {
      if (!has(tried, file.native())) tried.push_back(file);
      if (!exists(status_of(file)) || !seen.insert(follow_links(file).end).second) continue;
      if (named || !config::project_folder_of(file).empty()) files.push_back(file);
      if (!has(installed, client.name)) installed.emplace_back(client.name);
    }
  }
  if (!files.empty()) return files;
  if (named)
    throw UsageError(fmt::format("{} has no config file; name yours. Looked for: {}", *named,
                                 join(tried, ", ")));
  throw UsageError(installed.empty()
                       ? "there is no client's config in this folder or your home; name a FILE"
                       : "there is no client's config in this folder; name a FILE, or add --client "
                         "with one of yours: " +
                             join(installed, ", "));
}

}  // namespace

bool wrap_files(const WrapRequest& request, const launcher::BackendFactory& backends) {
  using enum WrapRequest::Action;
  const auto files = request.file ? std::vector{*request.file} : find_client_files(request.client);
  // A file that is broken stops the command before any other is changed.
  for (const Path& file : files) FileRewrite{file};
  bool built_all = true;
  for (const Path& file : files) {
    // A build is slow, and a client may write meanwhile, so the file is read again afterwards.
    const Strings unbuilt =
        request.action == write ? FileRewrite::build_images(file, backends) : Strings();
    built_all = built_all && unbuilt.empty();
    FileRewrite rewrite(file, request.action != show);
    request.action == undo ? rewrite.undo() : rewrite.wrap(unbuilt);
    request.on_rewrite(file, rewrite);
    if (request.action != show && rewrite.has_changes()) request.on_written(file, rewrite.write());
  }
  return built_all;
}

}  // namespace box::clients
