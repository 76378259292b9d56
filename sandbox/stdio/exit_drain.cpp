#include "sandbox/stdio/exit_drain.hpp"

#include <unistd.h>

#include <utility>

namespace box::sandbox {
namespace {

constexpr Milliseconds kFirstRequestWait{3000};
// A client whose `server/discover` is refused follows it with `initialize`.
constexpr Milliseconds kNextRequestWait{500};
constexpr Milliseconds kHurriedWait{500};

}  // namespace

ExitDrain::ExitDrain(Loop& loop, const proxy::Peer& client, bool was_served, Callback on_done)
    : client_(client),
      on_done_(std::move(on_done)),
      listening_(loop, [this] { check(); }),
      deadline_(loop, on_done_) {
  const bool may_ask = !was_served && ::isatty(STDIN_FILENO) == 0;
  // Even a short wait takes in the requests that are already in the pipe.
  listening_.start(may_ask ? kFirstRequestWait : Milliseconds(20));
  shortened_ = !may_ask;
}

void ExitDrain::check(bool has_sent_own_reply) {
  if (has_sent_own_reply && !std::exchange(shortened_, true)) listening_.start(kNextRequestWait);
  const bool listening = listening_.running() && !client_.input_ended();
  if (client_.stopped_reading() || (client_.all_sent() && !listening)) on_done_();
}

void ExitDrain::hurry() {
  listening_.stop();
  shortened_ = true;
  deadline_.start(kHurriedWait);
  check();
}

}  // namespace box::sandbox
