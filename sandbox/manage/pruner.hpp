#pragma once

#include <functional>
#include <optional>
#include <string>

#include "audit/store.hpp"
#include "base/os/paths.hpp"
#include "history/limits.hpp"
#include "launcher/backend.hpp"

namespace box::sandbox {

// Chooses and removes what no live sandbox or running build needs.
class Pruner {
 public:
  // `kind` is "log", "history", "container", "volume", "folder" or "image". A dry run reports, and
  // removes nothing.
  using Report = std::function<void(std::string_view kind, const std::string& name)>;

  Pruner(bool dry_run, Report report) : dry_run_(dry_run), report_(std::move(report)) {}

  void remove_logs(Milliseconds older_than);
  // Removes from each workspace's history the ended runs that are of no use, those that are older
  // than this, and the oldest ones past the size limit. Returns a text for each that it can't use.
  Strings trim_history(const history::Limits& limits, std::optional<Milliseconds> older_than);
  // Removes the containers and folders that killed sandboxes and builds left behind, and the
  // volumes that no container uses. The next launch fills those anew.
  void remove_leftovers(launcher::Backend& backend);
  // Removes the images that a newer recipe has replaced, or all of ours, unless they are in use.
  void remove_images(launcher::Backend& backend, bool all);

 private:
  void trim_store(const Path& file, const history::Limits& limits, const std::string& cutoff);
  void remove(std::string_view kind, const std::string& name, const Callback& action);

  bool dry_run_;
  Report report_;
  audit::Store store_{state_folder()};
};

}  // namespace box::sandbox
