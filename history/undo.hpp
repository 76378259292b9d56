#pragma once

#include <map>
#include <string>

#include "history/undo_plan.hpp"

namespace box::history {

// Says how an undo went.
struct UndoOutcome {
  std::string id;  // Its changes are in the history under this id, and can be undone in turn.
  std::map<std::string, std::string> failures;  // Each path that was not restored has a reason.
};

// Stores all that the plan would replace, and only then restores its paths, each in one step.
// Wherever this is cut off, each version is in the store, and a new undo finishes the work. Throws
// a Failure, with no file changed, if the store can't be written.
UndoOutcome carry_out(Store& store, const UndoPlan& plan, uint64_t max_file);

}  // namespace box::history
