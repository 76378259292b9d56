#include "profiles/host_server.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text/digest.hpp"

namespace box::profiles {

Server host_server(std::string_view typed) {
  const Path command = typed.substr(kHostScheme.size());
  if (!command.has_filename())
    throw UsageError(fmt::format(
        "'{}' names no program; write host://COMMAND, and its arguments after --", typed));
  return {.kind = Server::Kind::host,
          .typed = std::string(typed),
          .identity = std::string(typed),
          .name = command.filename(),
          .image = host_image_name()};
}

std::map<std::string, std::string> host_image_links() {
  std::map<std::string, std::string> links;
  for (const char* folder : kSystemFolders) {
    std::error_code no_link;
    const Path target = std::filesystem::read_symlink(folder, no_link);
    if (!no_link) links[folder] = target;
  }
  return links;
}

std::string host_image_name() {
  std::string listing;
  for (const auto& [folder, target] : host_image_links())
    listing += fmt::format("{} {}\n", folder, target);
  return fmt::format("{}host:{}", kImagePrefix, sha256_hex(listing).substr(0, 12));
}

}  // namespace box::profiles
