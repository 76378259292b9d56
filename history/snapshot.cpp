#include "history/snapshot.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"

namespace box::history {
namespace {

// `diff` names only some of them.
constexpr size_t kMostLeftOut = 1000;

}  // namespace

Store& Snapshot::store() {
  if (!transaction_) transaction_.emplace(setup_.store.database());
  return setup_.store;
}

void Snapshot::commit() {
  if (transaction_) transaction_->commit();
}

// The change is added first, so that trimming never finds the old bytes unused.
void Snapshot::update(const Change& change, const FileStamp& stamp) {
  if (calls_ && change.before != change.after) {
    if (step_ == 0) step_ = store().add_step(setup_.run, *calls_, is_late_);
    store().add_change(step_, changes_.emplace_back(change));
    if (!calls_->empty() && Path(change.path).filename() == ".gitignore")
      store().note_written_by_call(change.path, change.after);
  }
  store().set_file(setup_.run, change.path, change.after, stamp);
}

void Snapshot::forget(const std::string& path) {
  store().set_file(setup_.run, path, {}, {});
}

void Snapshot::leave_out(const std::string& path, std::string_view reason) {
  if (reason != "ignored" || ++left_out_count_ <= kMostLeftOut)
    store().add_left_out(setup_.run, path, reason);
}

bool Snapshot::keep(const Version& version, std::string_view bytes) {
  const bool is_stored = store().has_bytes(version);
  if (!is_stored && !has_room_for(bytes.size())) return false;
  if (!is_stored) store().add_bytes(version, bytes);
  expected_bytes_ -= std::min<uint64_t>(expected_bytes_, bytes.size());
  return true;
}

bool Snapshot::has_room_for(uint64_t bytes) {
  const uint64_t limit = setup_.limits.max_size;
  if (store().used_bytes() + bytes <= limit) return true;
  // Earlier runs are not given up for what would not fit anyway, nor by a command that only looks.
  if (!may_trim_)
    may_trim_ = !is_late_ &&
                store().bytes_of_live_runs(setup_.is_live) + expected_bytes_ <= limit / 20 * 19;
  if (!*may_trim_ || bytes > limit) return false;
  // It frees a tenth more than it needs, so that the next file need not trim again.
  const uint64_t target = (limit - bytes) / 10 * 9;
  append(trimmed_, store().trim_to(target, setup_.is_live));
  may_trim_ = store().used_bytes() <= target;
  return store().used_bytes() + bytes <= limit;
}

void Snapshot::take_ignore_file(IgnoreFile& file, const Version& version) {
  file.is_by_call = store().was_written_by_call(path_in(file.folder, ".gitignore"), version);
  store().add_to_scope(setup_.run, file);
}

void Snapshot::go_on() {
  if (setup_.is_called_off) throw Failure("the server ended before the first snapshot was done");
}

}  // namespace box::history
