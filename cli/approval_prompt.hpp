#pragma once

namespace box::cli {

// Shows what waits for the user in any sandbox, one thing at a time, and takes the answers from
// stdin. With `watches`, it goes on when nothing is left. Returns the exit status.
int prompt_for_approvals(bool watches, bool accepts_all);

}  // namespace box::cli
