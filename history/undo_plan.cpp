#include "history/undo_plan.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "history/limits.hpp"

namespace box::history {
namespace {

constexpr uint32_t kNewFolderMode = S_IFDIR | 0755;

// Holds what earlier undos did, by path.
struct EarlierUndos {
  explicit EarlierUndos(Store& store) {
    for (const Run& run : store.runs()) {
      for (const Step& step : run.is_undo ? store.steps(run.id) : std::vector<Step>()) {
        for (const auto& [path, before, after, is_moved_in] : step.changes) {
          restored[path].push_back(after);
          if (run.is_open && before.exists() && after.exists() &&
              before.is_folder() != after.is_folder())
            half_replaced.emplace(path, before);
        }
      }
    }
  }

  std::map<std::string, std::vector<Version>> restored;
  // A path is missing for a moment while an undo turns a file into a folder, or the other way
  // round. This has what each such path had before any undo that was cut off.
  std::map<std::string, Version> half_replaced;
};

class UndoPlanner {
 public:
  UndoPlanner(Store& store, uint64_t max_file)
      : cursor_(store.workspace(), Cursor::Purpose::read), max_file_(max_file), earlier_(store) {
    if (cursor_.enter(".") < 0)
      throw Failure("the workspace " + store.workspace().string() +
                    " is gone; make it again first");
  }

  // Goes backwards through the path's changes, and takes back each that made the version in hand.
  // The others have been undone already, or were overwritten by an edit that must stay.
  void add(const std::string& path, const Changes& changes) {
    const Cursor::Found found = cursor_.read(path, kLargestFile);
    Version wanted = found.version;
    if (!wanted.exists() && earlier_.half_replaced.contains(path))
      wanted = earlier_.half_replaced.at(path);
    // A large file is known by its stamp in a snapshot, and by its hash here.
    const auto is_reached = [&](const Version& version) {
      return version == wanted || (wanted == found.version && wanted.is_file() &&
                                   version == Version::unkept(found.stamp));
    };
    const char* stays_because = nullptr;
    bool may_go_back = true;
    for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
      const bool is_in_hand = may_go_back && is_reached(change->after);
      if (is_in_hand && change->is_moved_in) {
        stays_because = "it was moved here from a path that is not tracked";
        break;
      }
      if (is_in_hand) wanted = change->before;
      may_go_back = is_in_hand || std::ranges::any_of(earlier_.restored[path], is_reached);
      stays_because = is_reached(change->before) ? nullptr : "it has changed since";
    }
    const bool is_unchanged =
        wanted == found.version || (wanted.is_file() && wanted == Version::unkept(found.stamp));
    if (is_unchanged) {
      if (stays_because != nullptr) plan_.left_alone[path] = stays_because;
    } else if (const char* reason = why_not(found, wanted)) {
      plan_.left_alone[path] = reason;
    } else {
      // If only its mode changes, its bytes need not be in the store.
      const Version current = wanted.is_kept() ? found.version : Version::unkept(found.stamp);
      plan_.restores[path] = {current, found.stamp, wanted, stays_because != nullptr};
    }
  }

  UndoPlan finish() {
    Strings paths;
    for (const auto& [path, restore] : plan_.restores) paths.push_back(path);
    for (auto path = paths.rbegin(); path != paths.rend(); ++path) {
      const UndoPlan::Restore& restore = plan_.restores.at(*path);
      if (restore.found.is_folder() && !restore.wanted.is_folder() && !will_be_empty(*path))
        leave_alone(*path, "it holds other files");
    }
    for (const std::string& path : paths) {
      if (plan_.restores.contains(path) && plan_.restores.at(path).wanted.exists() &&
          !provide_folder(folder_of(path)))
        leave_alone(path, "its folder has been replaced since");
    }
    return std::move(plan_);
  }

 private:
  // Returns null if the path can get the wanted version, and be given back what it has now.
  const char* why_not(const Cursor::Found& found, const Version& wanted) const {
    const bool is_file = found.version.is_file();
    if (!wanted.is_kept()) {
      if (is_file && wanted.is_file() && wanted.content == Version::unkept(found.stamp).content &&
          wanted.size == found.version.size)
        return nullptr;
      return "the history has no copy of it, as it was too large, found no room, or is not a plain "
             "file";
    }
    if (is_file && (!found.version.is_kept() || (!wanted.exists() && found.stamp.size > max_file_)))
      return "it is too large for the history, so this could not be undone";
    return nullptr;
  }

  bool will_be_empty(const std::string& folder) {
    const auto names = cursor_.list(folder);
    return names && std::ranges::all_of(*names, [&](const std::string& name) {
             const auto restore = plan_.restores.find(path_in(folder, name));
             return name.starts_with(kDraftPrefix) ||
                    (restore != plan_.restores.end() && !restore->second.wanted.exists());
           });
  }

  // Returns true if there will be a folder at the path. It plans one if nothing is there.
  bool provide_folder(const std::string& path) {
    if (plan_.restores.contains(path)) return plan_.restores.at(path).wanted.is_folder();
    if (const auto stamp = cursor_.stamp_of(path)) return S_ISDIR(stamp->mode);
    if (path == "." || !provide_folder(folder_of(path))) return false;
    plan_.restores[path] = {.wanted = {kNewFolderMode}};
    return true;
  }

  void leave_alone(const std::string& path, const char* reason) {
    plan_.restores.erase(path);
    plan_.left_alone[path] = reason;
  }

  Cursor cursor_;
  uint64_t max_file_;
  EarlierUndos earlier_;
  UndoPlan plan_;
};

}  // namespace

UndoPlan UndoPlan::of(Store& store, const std::vector<Step>& steps, uint64_t max_file) {
  UndoPlanner planner(store, max_file);
  for (const auto& [path, changes] : changes_by_path(steps)) planner.add(path, changes);
  return planner.finish();
}

Changes UndoPlan::changes() const {
  Changes all;
  for (const auto& [path, restore] : restores) all.push_back({path, restore.found, restore.wanted});
  return all;
}

}  // namespace box::history
