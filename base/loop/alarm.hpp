#pragma once

#include "base/loop/loop.hpp"

namespace box {

// A timer for the earliest of many deadlines. It is only ever moved to an earlier time, so a busy
// caller need not touch it for each message. It may thus ring when nothing is due.
class Alarm {
 public:
  Alarm(Loop& loop, const Callback& on_ring)
      : timer_(loop, [this, on_ring] {
          set_for_ = Instant::max();
          on_ring();
        }) {}

  void ring_by(Instant deadline) {
    if (deadline < set_for_) timer_.start(time_until(set_for_ = deadline));
  }

 private:
  Timer timer_;
  Instant set_for_ = Instant::max();
};

}  // namespace box
