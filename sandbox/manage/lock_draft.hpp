#pragma once

#include <optional>
#include <string>

#include "config/invocation.hpp"
#include "launcher/backend.hpp"

namespace box::sandbox {

// Holds a project's lock file as it is now, and as its servers would make it.
struct LockDraft {
  enum class Mode {
    lock,    // This keeps the versions that are locked, and the images that are there.
    update,  // This first gets the newest packages and images that the project file allows.
    check,   // This is `lock`, but only to compare. With no lock file, nothing is started.
  };

  // Makes the images of the servers that `given` names, or of all, and asks each what it offers.
  // The other servers keep their entries. It blocks, and throws if a server can't be locked.
  static LockDraft make(const config::Invocation& given, Mode mode,
                        const launcher::BackendFactory& backends = launcher::backend_for);

  // Throws a Failure if the lock would be too large to read again.
  void write() const;

  Path file;
  std::optional<std::string> before;  // This has no value if there is no lock file.
  std::string after;
};

}  // namespace box::sandbox
