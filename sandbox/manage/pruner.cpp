#include "sandbox/manage/pruner.hpp"

#include <set>

#include "base/error.hpp"
#include "history/recorder.hpp"
#include "sandbox/runtime/tracker.hpp"

namespace box::sandbox {

namespace fs = std::filesystem;

void Pruner::remove_logs(Milliseconds older_than) {
  for (const std::string& id : store_.ids()) {
    const Path path = store_.path_of(id);
    if (!store_.is_live(id) &&
        fs::file_time_type::clock::now() - fs::last_write_time(path) > older_than)
      remove("log", id, [&] { fs::remove(path); });
  }
}

Strings Pruner::trim_history(const history::Limits& limits,
                             std::optional<Milliseconds> older_than) {
  Strings problems;
  for (const Path& file : history::Store::all_files()) {
    try {
      trim_store(file, limits, older_than ? format_timestamp(wall_time() - *older_than) : "");
    } catch (const Failure& failure) {
      problems.emplace_back(failure.what());
    }
  }
  return problems;
}

// A dry run does the same work, and then takes it back.
void Pruner::trim_store(const Path& file, const history::Limits& limits,
                        const std::string& cutoff) {
  const history::IsLive is_live = liveness_by_logs();
  history::Store store(file);
  const bool has_workspace = is_directory(status_of(store.workspace()));
  if (has_workspace && !dry_run_) history::finish_killed_runs(store, limits, is_live);
  history::Database::Transaction writing(store.database());
  Strings removed;
  for (const history::Run& run : store.runs()) {
    // The last snapshot spares the next run from reading every file.
    const bool is_empty =
        store.steps(run.id).empty() && (!has_workspace || !store.has_files(run.id));
    if (!is_live(run.id) && (is_empty || run.time < cutoff))
      store.remove_run(removed.emplace_back(run.id));
  }
  append(removed, store.trim_to(limits.max_size, is_live));
  if (!dry_run_ && store.runs().empty()) {
    store.remove_file();
  } else if (!dry_run_) {
    writing.commit();
    store.shrink();
  }
  for (const std::string& id : removed) report_("history", id);
}

void Pruner::remove_leftovers(launcher::Backend& backend) {
  for (const std::string& id : backend.sandboxes_with_containers()) {
    if (!store_.is_live(id)) remove("container", id, [&] { backend.remove_container(id); });
  }
  for (const std::string& name : backend.unused_volumes())
    remove("volume", name, [&] { backend.remove_volume(name); });
  std::error_code none_yet;
  for (const auto& entry : fs::directory_iterator(state_folder() / "run", none_yet)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(launcher::kContainerPrefix) &&
        !store_.is_live(name.substr(launcher::kContainerPrefix.size())))
      remove("folder", entry.path(), [&] { const FolderRemover gone(entry.path()); });
  }
  for (const auto& entry : fs::directory_iterator(state_folder() / "builds", none_yet)) {
    if (entry.is_directory() && !is_locked(entry.path().string() + ".lock"))
      remove("folder", entry.path(), [&] { fs::remove_all(entry.path()); });
  }
}

void Pruner::remove_images(launcher::Backend& backend, bool all) {
  std::set<std::string> folders;
  for (const std::string& image : backend.images()) {
    // The third part of a tag stands for a local folder's files, and the newest image comes first.
    const bool is_of_folder = split(cut(image, ':').second, '-').size() == 3;
    const bool is_outdated =
        is_of_folder && !folders.insert(image.substr(0, image.rfind('-'))).second;
    if ((all || is_outdated || profiles::is_superseded(image)) && !backend.is_in_use(image))
      remove("image", image, [&] { backend.remove_image(image); });
  }
  if (!dry_run_) backend.remove_dangling_images();
}

void Pruner::remove(std::string_view kind, const std::string& name, const Callback& action) {
  if (!dry_run_) action();
  report_(kind, name);
}

}  // namespace box::sandbox
