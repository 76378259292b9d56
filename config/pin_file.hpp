#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/os/fd.hpp"
#include "base/os/files.hpp"
#include "base/text/text.hpp"
#include "base/text/time.hpp"
#include "config/owner.hpp"
#include "policy/pins.hpp"

namespace box::config {

// Reads and writes the pins of one server in one project or workspace. Several processes may share
// the file. It is replaced whole, so a reader needs no lock. It is read as a View, because a tree
// would change the numbers in the definitions.
class PinFile {
 public:
  // A writer holds the lock for one read and one write. One that holds it for longer is stopped or
  // stuck, and the others go on without it.
  static constexpr Milliseconds kLockPatience{2000};
  static constexpr Milliseconds kLockRetry{10};

  PinFile(const std::string& key, Owner owner);

  // Returns every pin file that can be read, and adds to `problems` for each of the others.
  static std::vector<PinFile> all(Strings& problems);

  // Throws if the folder of the pins can't be made or written to.
  static void require_writable();

  // Takes the writers' lock without waiting. The descriptor is closed if another has it.
  static Fd try_lock();
  // Takes the writers' lock, and waits up to kLockPatience for it.
  static Fd lock();

  // Returns the pins; a missing file holds none. Throws if the file is damaged.
  policy::Pins read() const;
  // Reads the pins, applies the change, and stores and returns the result. Take the lock first.
  policy::Pins update(const std::function<void(policy::Pins&)>& change) const;
  // Returns a text that changes whenever the file does.
  std::string fingerprint() const { return fingerprint_of(path_); }
  static std::string fingerprint_of_all();

  const Owner& owner() const { return owner_; }

 private:
  Path path_;
  Owner owner_;
};

}  // namespace box::config
