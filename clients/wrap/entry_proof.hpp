#pragma once

#include <functional>

#include "clients/wrap/boxed_entry.hpp"
#include "launcher/backend.hpp"
#include "sandbox/plan/trial_result.hpp"

namespace box::clients {

// Starts a planned server and lists its tools, as sandbox::try_start() does.
using Starter = std::function<sandbox::TrialResult(const sandbox::Plan&)>;

// Holds an entry, and what came of starting it in its box.
struct EntryProof {
  // Makes the entry's image and folders, and starts it. It blocks.
  static EntryProof make(const ClientEntry& entry, BoxedEntry boxed,
                         const launcher::BackendFactory& backends, const Starter& start);

  // Returns true if the entry is still as it was when it was tried.
  bool is_for(const ClientEntry& other) const;

  ClientEntry entry;
  BoxedEntry boxed;     // Its notes include the hosts that were refused.
  std::string failure;  // If this is set, the entry must stay as it is, for this reason.
  std::optional<size_t> tool_count;
};

// Makes the folders that the entry mounts, and returns those that were made, innermost first.
std::vector<Path> make_missing_folders(const BoxedEntry& boxed);

}  // namespace box::clients
