#include "launcher/init/poll_set.hpp"

#include <fcntl.h>

namespace box::init {

class PollSet::Member final : public stream::Pollable {
 public:
  Member(PollSet& set, Descriptor descriptor) : set_(set), descriptor_(std::move(descriptor)) {}
  ~Member() override { set_.waiting_.erase(descriptor_.get()); }

  int descriptor() const override { return descriptor_.get(); }
  void wait(For event) override {
    events_ = static_cast<short>((event == For::reading || event == For::either ? POLLIN : 0) |
                                 (event == For::writing || event == For::either ? POLLOUT : 0));
    if (event == For::nothing) {
      set_.waiting_.erase(descriptor());
    } else {
      set_.waiting_[descriptor()] = this;
    }
  }

  short events() const { return events_; }
  using Pollable::report_ready;

 private:
  PollSet& set_;
  Descriptor descriptor_;
  short events_ = 0;
};

stream::PollablePtr PollSet::add(Descriptor descriptor) {
  fcntl(descriptor.get(), F_SETFL, O_NONBLOCK);
  return std::make_unique<Member>(*this, std::move(descriptor));
}

void PollSet::add_wanted_events(std::vector<pollfd>& watched) const {
  for (const auto& [number, member] : waiting_)
    watched.push_back({.fd = number, .events = member->events()});
}

// Each is looked up anew, since a callback may destroy other members.
void PollSet::dispatch(std::span<const pollfd> events) {
  for (const pollfd& event : events) {
    const auto member = event.revents != 0 ? waiting_.find(event.fd) : waiting_.end();
    if (member != waiting_.end()) member->second->report_ready();
  }
}

}  // namespace box::init
