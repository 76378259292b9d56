#pragma once

#include <array>
#include <bitset>
#include <vector>

#include "launcher/init/call_listener.hpp"
#include "launcher/init/caller.hpp"
#include "launcher/init/gate_ports.hpp"
#include "launcher/init/host_link.hpp"
#include "launcher/init/listener_finder.hpp"

namespace box::init {

// Tells the gate where the server tries to connect, and hands it the connections that it wants.
// This is not the boundary: a server that slips past it has a container with no route.
class NetworkWatch {
 public:
  // Both must outlive this.
  NetworkWatch(HostLink& link, const CallListener& calls);

  // Listens on each port that a rule names, for a server whose calls can't be read.
  void open_named_ports();
  // Takes a connect() call, which waits until the gate has said what becomes of it.
  void take_call(const seccomp_notif& request);

  void add_wanted_events(std::vector<pollfd>& watched) const;
  // Does whatever can be done now. `time` is in milliseconds.
  void work(int64_t time);
  // Returns true if work() is due now and then, even with no event.
  bool needs_timer() const { return ports_.expects_connection(); }

 private:
  struct Attempt {
    uint64_t id;
    pid_t thread;
    int descriptor;
    Caller::TcpSocket socket;
    Endpoint destination;
  };

  bool belongs_to_box(const Endpoint& destination) const;
  void take_message(const BoxMessage& message, int64_t time);
  void connect(const Attempt& attempt, int64_t time);
  void swap_socket(const Attempt& attempt);
  Descriptor dial(uint16_t port) const;
  void pass_connection(const Endpoint& destination, Descriptor socket);

  HostLink& link_;
  const CallListener& calls_;
  ListenerFinder listeners_;
  GatePorts ports_;
  std::vector<uint16_t> named_ports_;
  bool keeps_named_ports_open_ = false;
  std::vector<Attempt> attempts_;
  std::bitset<UINT16_MAX + 1> tried_ports_;  // The gate has heard of attempts on these.
  // Some programs call connect() again to see whether it worked. These are the newest sockets.
  std::array<ino_t, 256> connected_{};
  size_t connected_count_ = 0;
};

}  // namespace box::init
