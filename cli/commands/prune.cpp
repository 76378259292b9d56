#include <fmt/format.h>

#include "audit/store.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/text/terminal.hpp"
#include "base/text/units.hpp"
#include "cli/subcommand.hpp"
#include "config/settings.hpp"
#include "launcher/docker/inventory.hpp"
#include "launcher/spec.hpp"

namespace box::cli {
namespace {

namespace fs = std::filesystem;

class Pruner {
 public:
  explicit Pruner(const config::Options& options) : dry_run_(options.has("dry-run")) {}

  void logs(Milliseconds age) {
    for (const std::string& id : store_.ids()) {
      const Path path = store_.path_of(id);
      if (store_.is_live(id) || fs::file_time_type::clock::now() - fs::last_write_time(path) <= age)
        continue;
      remove("log", id, [&] { fs::remove(path); });
    }
  }

  void containers(const launcher::Engine& engine) {
    for (const std::string& id : launcher::sandboxes_with_containers(engine)) {
      if (!store_.is_live(id))
        remove("container", id, [&] { launcher::remove_container(engine, id); });
    }
  }

  void folders() {
    std::error_code none_yet;
    for (const auto& entry : fs::directory_iterator(state_folder() / "run", none_yet)) {
      const std::string name = entry.path().filename();
      if (!name.starts_with(launcher::kContainerPrefix) ||
          store_.is_live(name.substr(launcher::kContainerPrefix.size())))
        continue;
      remove("folder", entry.path(), [&] { const FolderRemover gone(entry.path()); });
    }
    for (const auto& entry : fs::directory_iterator(state_folder() / "builds", none_yet)) {
      if (!entry.is_directory() || is_locked(entry.path().string() + ".lock")) continue;
      remove("folder", entry.path(), [&] { fs::remove_all(entry.path()); });
    }
  }

  void images(const launcher::Engine& engine, bool all) {
    for (const std::string& image : launcher::our_images(engine)) {
      if (!all && !profiles::is_superseded(image)) continue;
      if (!trim(engine.ask({"ps", "--all", "--quiet", "--filter", "ancestor=" + image})).empty())
        continue;
      remove("image", image, [&] { engine.ask({"rmi", image}); });
    }
    // Those that lost their name to a newer build.
    if (!dry_run_) engine.ask({"image", "prune", "--force", "--filter", "label=mcp-box.image"});
  }

  size_t removed() const { return removed_; }

 private:
  void remove(std::string_view kind, const std::string& name, const Callback& action) {
    if (!dry_run_) action();
    ++removed_;
    print(fmt::format("{} {} {}\n", dry_run_ ? "would remove" : "removed", kind, printable(name)));
  }

  bool dry_run_;
  audit::Store store_{state_folder()};
  size_t removed_ = 0;
};

int prune(const Invocation& invocation) {
  const config::Options& options = invocation.options;
  Pruner pruner(options);
  if (const auto typed = options.one("logs-older-than"))
    pruner.logs(duration_from(*typed, "--logs-older-than"));
  const auto engine = launcher::Engine::find(config::Settings::load().engine_for(options));
  pruner.containers(engine);
  pruner.folders();
  pruner.images(engine, options.has("all-images"));
  if (pruner.removed() == 0) say("there is nothing to remove");
  return 0;
}

}  // namespace

Subcommand prune_command() {
  return {.name = "prune",
          .synopsis = "[options]",
          .summary = "Remove leftovers, and images that a newer recipe has replaced",
          .options = {{"all-images", "", "also our current images, unless one is in use"},
                      {"logs-older-than", "DURATION",
                       "also logs that ended this long ago, such as 30d"},
                      {"dry-run", "", "only say what would go"},
                      config::run_option("engine")},
          .run = prune};
}

}  // namespace box::cli
