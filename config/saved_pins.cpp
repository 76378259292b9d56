#include "config/saved_pins.hpp"

#include <utility>

#include "base/error.hpp"

namespace box::config {
namespace {

constexpr const char* kCannotSave = "the pins can't be saved: ";
// Each write is of the whole file, so a server that keeps changing gets only this much of the disk.
constexpr size_t kRewrittenBytesPerMillisecond = 1024;

}  // namespace

// Holds one update of the file. It is shared with the thread that makes it.
struct SavedPins::Write {
  // The caller holds the lock, or has waited long enough for it.
  void run() {
    try {
      stored = file.update([this](policy::Pins& pins) { pins.merge(changes); });
      fingerprint = file.fingerprint();
    } catch (const std::exception& problem) {
      error = kCannotSave + problem_of(problem);
    }
    lock.close();
  }

  const PinFile file;
  const policy::Pins changes;
  Fd lock;
  policy::Pins stored;
  std::string fingerprint;
  std::string error;
};

SavedPins::SavedPins(Loop& loop, PinFile file, Warn warn, Upgrade upgrade)
    : loop_(loop),
      file_(std::move(file)),
      warn_(std::move(warn)),
      upgrade_(std::move(upgrade)),
      retry_(loop, [this] { save(); }) {
  read_if_changed();
}

SavedPins::~SavedPins() {
  if (unsaved_ == policy::Pins()) return;
  // The write that is under way may end after this one, so its changes go first here too.
  policy::Pins changes = write_ ? write_->changes : policy::Pins();
  changes.merge(unsaved_);
  const Callback work = [last = std::shared_ptr<Write>(new Write{file_, std::move(changes)})] {
    try {
      last->lock = PinFile::lock();
    } catch (const Error&) {
      return;  // Nobody is left to tell.
    }
    last->run();
  };
  const Job unwatched(loop_, work, [] {});
}

void SavedPins::read_if_changed() {
  const std::string fingerprint = file_.fingerprint();
  if (std::exchange(fingerprint_, fingerprint) == fingerprint) return;
  read_error_.clear();
  try {
    load_upgraded(file_.read());
  } catch (const Error& error) {
    read_error_ = error.what();
  }
}

void SavedPins::load_upgraded(policy::Pins stored) {
  upgrade_(stored.accepted);
  load(std::move(stored));
}

void SavedPins::refresh() {
  if (!write_) read_if_changed();
  if (!read_error_.empty()) throw Failure(read_error_);
  // A write fails only after its first use has passed, so the lasting causes are looked for first.
  try {
    PinFile::require_writable();
  } catch (const Error& error) {
    throw Failure(kCannotSave + std::string(error.what()));
  }
  if (write_error_.empty()) return;
  save();
  throw Failure(write_error_);
}

void SavedPins::save() {
  if (write_ || unsaved_ == policy::Pins()) return;
  if (unsaved_.accepted.empty() && now() < next_rewrite_) {
    retry_.start(time_until(next_rewrite_));
    return;
  }
  Fd lock;
  try {
    lock = PinFile::try_lock();
  } catch (const Error&) {
    lock_deadline_ = now();  // The write will fail too, and say why.
  }
  if (!lock_deadline_) lock_deadline_ = now() + PinFile::kLockPatience;
  if (!lock && now() < *lock_deadline_) {
    retry_.start(PinFile::kLockRetry);
    return;
  }
  lock_deadline_.reset();
  write_.reset(new Write{file_, std::exchange(unsaved_, {}), std::move(lock)});
  job_.emplace(
      loop_, [write = write_] { write->run(); }, [this] { finish_write(); });
}

void SavedPins::finish_write() {
  const std::shared_ptr<Write> write = std::exchange(write_, nullptr);
  if (std::exchange(write_error_, write->error) != write->error && !write->error.empty())
    warn_(write->error);
  if (write_error_.empty()) {
    fingerprint_ = write->fingerprint;
    load_upgraded(std::move(write->stored));
    next_rewrite_ = now() + Milliseconds(bytes() / kRewrittenBytesPerMillisecond);
    save();
  } else {
    policy::Pins unwritten = write->changes;
    unwritten.merge(unsaved_);
    unsaved_ = std::move(unwritten);
  }
}

}  // namespace box::config
