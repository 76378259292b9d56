#include "history/snapshot.hpp"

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
void Snapshot::update(const std::string& path, const Version& before, const Node& node) {
  if (calls_ && before != node.version) {
    if (step_ == 0) step_ = store().add_step(setup_.run, *calls_, is_late_);
    store().add_change(step_, changes_.emplace_back(Change{path, before, node.version}));
  }
  store().set_file(setup_.run, path, node.version, node.stamp);
}

void Snapshot::forget(const std::string& path) {
  store().set_file(setup_.run, path, {}, {});
}

void Snapshot::leave_out(const std::string& path, std::string_view reason) {
  if (reason != "ignored" || ++left_out_count_ <= kMostLeftOut)
    store().add_left_out(setup_.run, path, reason);
}

bool Snapshot::keep(const Version& version, std::string_view bytes) {
  if (store().has_bytes(version)) return true;
  if (!has_room_for(bytes.size())) return false;
  store().add_bytes(version, bytes);
  return true;
}

bool Snapshot::has_room_for(uint64_t bytes) {
  const uint64_t limit = setup_.limits.max_size;
  if (store().used_bytes() + bytes <= limit) return true;
  if (has_trimmed_ || bytes > limit) return false;
  // It frees a tenth more than it needs, so that the next file need not trim again.
  const uint64_t target = (limit - bytes) / 10 * 9;
  append(trimmed_, store().trim_to(target, setup_.is_live));
  has_trimmed_ = store().used_bytes() > target;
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
