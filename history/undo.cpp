#include "history/undo.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <set>

#include "base/error.hpp"
#include "base/text/digest.hpp"
#include "history/limits.hpp"

namespace box::history {
namespace {

using Restore = UndoPlan::Restore;

constexpr const char* kChangedMeanwhile = "it changed during the undo";

std::string draft_name(const std::string& id) {
  return std::string(kDraftPrefix) + id.substr(id.rfind('-') + 1);
}

void remove_draft(int folder, const std::string& name) {
  if (::unlinkat(folder, name.c_str(), 0) != 0) ::unlinkat(folder, name.c_str(), AT_REMOVEDIR);
}

void require_success(bool succeeded) {
  if (!succeeded) throw Failure(errno_text());
}

// Carries out one undo, which has its own id in the store.
class Restorer {
 public:
  Restorer(Store& store, const UndoPlan& plan)
      : store_(store), plan_(plan), cursor_(store.workspace(), Cursor::Purpose::write) {}

  UndoOutcome run(uint64_t max_file) {
    store_.sync_commits();
    const Strings unfinished = remove_old_drafts();
    record(max_file);
    for (auto at = plan_.restores.rbegin(); at != plan_.restores.rend(); ++at) {
      if (must_remove(at->second)) attempt(at->first, &Restorer::remove);
    }
    for (const auto& [path, restore] : plan_.restores) {
      if (restore.wanted.exists()) attempt(path, &Restorer::put);
    }
    if (!outcome_.failures.empty()) return outcome_;
    for (const std::string& id : unfinished) store_.set_open(id, false, {});
    store_.set_open(outcome_.id, false, {});
    return outcome_;
  }

 private:
  // rename() can replace a file or a link, but not with a folder, nor a folder with one of those.
  static bool must_remove(const Restore& restore) {
    return restore.found.exists() &&
           (!restore.wanted.exists() || restore.found.is_folder() != restore.wanted.is_folder());
  }

  // Returns the ids of the undos that were cut off.
  Strings remove_old_drafts() {
    Strings unfinished;
    for (const Run& run : store_.runs()) {
      if (!run.is_undo || !run.is_open) continue;
      std::set<std::string> folders;
      for (const auto& [path, changes] : changes_by_path(store_.steps(run.id)))
        folders.insert(folder_of(path));
      for (const std::string& folder : folders)
        remove_draft(cursor_.enter(folder), draft_name(run.id));
      unfinished.push_back(run.id);
    }
    return unfinished;
  }

  void record(uint64_t max_file) {
    Database::Transaction writing(store_.database());
    store_.add_run(store_.workspace(), {.id = outcome_.id, .max_file = max_file, .is_undo = true});
    const uint64_t step = store_.add_step(outcome_.id, {0}, false);
    for (const Change& change : plan_.changes()) {
      const Version& before = change.before;
      if (!before.content.empty() && before.is_kept() && !store_.has_bytes(before)) {
        const Cursor::Found found = cursor_.read(change.path, kLargestFile);
        if (found.version != before) {
          outcome_.failures[change.path] = kChangedMeanwhile;
          continue;
        }
        store_.add_bytes(before, found.bytes);
      }
      store_.add_change(step, change);
    }
    writing.commit();
  }

  void attempt(const std::string& path, void (Restorer::*action)(const std::string&)) {
    try {
      if (!outcome_.failures.contains(path)) (this->*action)(path);
    } catch (const Failure& failure) {
      outcome_.failures[path] = failure.what();
    }
  }

  // The undo's own work changes folders' stamps, and the ctime of a file that has other names.
  static void require_unchanged(const Cursor::Place& place, const FileStamp& planned) {
    FileStamp stamp = FileStamp::at(place.folder, place.name).value_or(FileStamp());
    stamp.changed = planned.changed;
    if (S_ISDIR(planned.mode) ? !S_ISDIR(stamp.mode) : stamp != planned)
      throw Failure(kChangedMeanwhile);
  }

  Cursor::Place place_of(const std::string& path) {
    const auto place = cursor_.locate(path);
    if (!place) throw Failure("its folder is out of reach: " + errno_text());
    return *place;
  }

  void remove(const std::string& path) {
    const Restore& restore = plan_.restores.at(path);
    const Cursor::Place place = place_of(path);
    require_unchanged(place, restore.stamp);
    require_success(::unlinkat(place.folder, place.name.c_str(),
                               restore.found.is_folder() ? AT_REMOVEDIR : 0) == 0);
  }

  void put(const std::string& path) {
    const Restore& restore = plan_.restores.at(path);
    const Cursor::Place place = place_of(path);
    // A file with no copy in the store is in the plan only if it needs no more than its mode back.
    if ((restore.found.is_folder() && restore.wanted.is_folder()) || !restore.wanted.is_kept()) {
      require_unchanged(place, restore.stamp);
      return set_mode(place, restore.wanted);
    }
    const Cursor::Place draft{place.folder, draft_name(outcome_.id)};
    try {
      make(draft, restore.wanted);
      require_unchanged(place, must_remove(restore) ? FileStamp() : restore.stamp);
      require_success(
          ::renameat(draft.folder, draft.name.c_str(), place.folder, place.name.c_str()) == 0);
    } catch (const Failure&) {
      remove_draft(draft.folder, draft.name);
      throw;
    }
  }

  void make(const Cursor::Place& place, const Version& version) {
    const char* name = place.name.c_str();
    if (version.is_link())
      return require_success(::symlinkat(store_.bytes_of(version).c_str(), place.folder, name) ==
                             0);
    if (version.is_folder()) {
      require_success(::mkdirat(place.folder, name, 0700) == 0);
      return set_mode(place, version);
    }
    const std::string bytes = store_.bytes_of(version);
    const Fd file(::openat(place.folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    require_success(file && write_all(file.get(), bytes) &&
                    ::fchmod(file.get(), static_cast<mode_t>(version.permissions())) == 0);
  }

  static void set_mode(const Cursor::Place& place, const Version& version) {
    require_success(::fchmodat(place.folder, place.name.c_str(),
                               static_cast<mode_t>(version.permissions()),
                               AT_SYMLINK_NOFOLLOW) == 0);
  }

  Store& store_;
  const UndoPlan& plan_;
  Cursor cursor_;
  UndoOutcome outcome_{"undo-" + random_hex(4)};
};

}  // namespace

UndoOutcome carry_out(Store& store, const UndoPlan& plan, uint64_t max_file) {
  return Restorer(store, plan).run(max_file);
}

}  // namespace box::history
