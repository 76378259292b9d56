#include "launcher/docker/inventory.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/os/paths.hpp"
#include "base/text/digest.hpp"
#include "launcher/spec.hpp"

namespace box::launcher {
namespace {

Strings lines_starting_with(std::string_view prefix, const std::string& output) {
  Strings lines = split(output, '\n');
  std::erase_if(lines, [&](const std::string& line) { return !line.starts_with(prefix); });
  return lines;
}

}  // namespace

std::string owner_label() {
  utsname machine{};
  ::uname(&machine);
  const std::string owner = fmt::format("{} {} {}", machine.nodename, ::getuid(),
                                        follow_links(state_folder()).end.string());
  return "mcp-box.owner=" + sha256_hex(owner).substr(0, 16);
}

Strings sandboxes_with_containers(const Engine& engine) {
  // By name too, as a container inherits the labels of an image that was committed from one of
  // ours.
  Strings ids = lines_starting_with(
      kContainerPrefix,
      engine.ask({"ps", "--all", "--filter", "label=" + owner_label(), "--format", "{{.Names}}"}));
  for (std::string& id : ids) id.erase(0, kContainerPrefix.size());
  return ids;
}

void remove_container(const Engine& engine, const std::string& sandbox) {
  engine.ask({"rm", "--force", "--volumes", std::string(kContainerPrefix) + sandbox});
}

Strings our_images(const Engine& engine) {
  Strings images = lines_starting_with(
      profiles::kImagePrefix, engine.ask({"images", "--format", "{{.Repository}}:{{.Tag}}"}));
  std::erase_if(images, [](const std::string& image) { return image.ends_with(":<none>"); });
  return images;
}

}  // namespace box::launcher
