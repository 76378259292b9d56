#include "sandbox/manage/pruner.hpp"

#include <set>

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
