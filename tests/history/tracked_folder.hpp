#pragma once

#include <fcntl.h>
#include <fmt/format.h>

#include <fstream>
#include <set>

#include "history/recorder.hpp"
#include "history/undo.hpp"
#include "tests/temp_home.hpp"

namespace box::history {

// Gives a test a workspace, and plays one run after another in it.
class TrackedFolder {
 public:
  TrackedFolder() { make_private_folder(top); }

  void write(const std::string& name, std::string_view text) const {
    make_private_folder((top / name).parent_path());
    std::ofstream(top / name, std::ios::binary) << text;
  }
  std::string text(const std::string& name) const {
    return read_file(top / name).value_or("(missing)");
  }
  void remove(const std::string& name) const { std::filesystem::remove_all(top / name); }

  // Ends the present run without a last snapshot, as a kill does, and begins another.
  void begin(const std::string& id) {
    live_ = {run = id};
    recorder_.emplace(Recorder::Setup{top, id, limits, is_live()});
    recorder_->take({.hidden = hidden});
  }
  void end() {
    recorder_->take({.hidden = hidden, .is_last = true});
    kill();
  }
  void kill() {
    recorder_.reset();
    live_.clear();
  }

  Recorder::Outcome before_call() {
    Recorder::Outcome outcome = recorder_->take({.hidden = hidden, .is_quick = true});
    recorder_->note_open({++last_call});
    return outcome;
  }
  Recorder::Outcome after_call() {
    return recorder_->take({.calls = {last_call}, .hidden = hidden});
  }

  // Returns the call's changes, as in "added a, deleted b/".
  std::string call(const std::function<void()>& action) {
    before_call();
    action();
    return listed(after_call().changes);
  }

  static std::string listed(const Changes& changes) {
    return join(strings_of(worth_listing(changes),
                           [](const Change& each) {
                             return fmt::format("{} {}", each.kind(), each.shown_path());
                           }),
                ", ");
  }

  Store store() const { return Store(Store::file_for(top)); }
  IsLive is_live() const {
    return [this](const std::string& id) { return live_.contains(id); };
  }

  UndoPlan plan(const std::string& id, uint64_t only_call = 0) const {
    Store opened = store();
    std::vector<Step> steps = opened.steps(id);
    std::erase_if(steps, [&](const Step& step) {
      return step.calls.empty() || (only_call != 0 && step.calls != Calls{only_call});
    });
    return UndoPlan::of(opened, steps, limits.max_file);
  }
  UndoOutcome carry_out(const UndoPlan& planned) const {
    Store opened = store();
    return history::carry_out(opened, planned, limits.max_file);
  }
  UndoOutcome undo(const std::string& id, uint64_t only_call = 0) const {
    return carry_out(plan(id, only_call));
  }

  // Returns each path's mode, and its bytes or its link's target.
  std::map<std::string, std::string> tree() const {
    std::map<std::string, std::string> all;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(top)) {
      const uint32_t mode = FileStamp::at(AT_FDCWD, entry.path()).value().mode;
      all[entry.path().lexically_relative(top)] =
          S_ISLNK(mode)
              ? "-> " + read_symlink(entry.path()).string()
              : fmt::format("{:o} {}", mode, S_ISREG(mode) ? *read_file(entry.path()) : "");
    }
    return all;
  }

  TempHome home;
  const Path top = home / "work";
  Limits limits;
  Hidden hidden;
  std::string run;
  uint64_t last_call = 0;

 private:
  std::set<std::string> live_;
  std::optional<Recorder> recorder_;
};

}  // namespace box::history
