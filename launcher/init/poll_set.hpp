#pragma once

#include <poll.h>

#include <map>
#include <span>
#include <vector>

#include "base/stream/pollable.hpp"
#include "launcher/init/descriptor.hpp"

namespace box::init {

// Lets the multiplexer wait for its descriptors in the init's one poll() call.
class PollSet {
 public:
  // Makes the descriptor non-blocking. This set must outlive the result.
  stream::PollablePtr add(Descriptor descriptor);

  void add_wanted_events(std::vector<pollfd>& watched) const;
  // Calls back for each member that has an event.
  void dispatch(std::span<const pollfd> events);

 private:
  class Member;

  std::map<int, Member*> waiting_;
};

}  // namespace box::init
