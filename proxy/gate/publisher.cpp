#include "proxy/gate/publisher.hpp"

#include <fmt/format.h>
#include <sys/socket.h>

#include "base/error.hpp"
#include "base/os/system.hpp"
#include "proxy/gate/sockets.hpp"

namespace box::proxy {
namespace {

constexpr size_t kMaxVisitors = 256;

}  // namespace

Publisher::Publisher(Loop& loop, audit::Journal& journal,
                     const std::vector<policy::PublishedPort>& ports)
    : loop_(loop), journal_(journal), resume_(loop, [this] { watch_all(); }) {
  for (const policy::PublishedPort& port : ports) {
    for (const policy::Address& address : policy::loopback_addresses()) {
      Fd socket = start_listening(address, port.on_host);
      // The machine may have no IPv6. If another program has ::1, "localhost" would lead there.
      if (!socket && (address.is_v4() || errno == EADDRINUSE)) {
        throw Failure(fmt::format(
            "--publish: can't listen on port {} of your machine: {}. {} "
            "another with --publish HOST_PORT:{}",
            port.on_host, errno_text(),
            errno == EADDRINUSE ? "Stop what uses it, or choose" : "Choose", port.in_box));
      }
      if (!socket) continue;
      Listener& listener = listeners_.emplace_back(Listener{port, std::move(socket)});
      listener.watch.emplace(loop, listener.socket.get(), [this, &listener] { accept(listener); });
    }
  }
}

void Publisher::start(BoxNetwork& network) {
  network_ = &network;
  watch_all();
}

void Publisher::watch_all() {
  for (Listener& listener : listeners_) listener.watch->wait(FdWatch::For::reading);
}

void Publisher::accept(Listener& listener) {
  Fd socket = accept_connection(listener.socket.get());
  if (!socket && errno != EAGAIN && errno != ECONNABORTED) {
    // Out of descriptors, most likely. The listener stays ready, so we would spin.
    listener.watch->wait(FdWatch::For::nothing);
    resume_.start(Milliseconds(100));
  }
  if (!socket) return;
  if (visitors_.size() >= kMaxVisitors) return reset_connection(std::move(socket));
  journal_.ingress(listener.port.on_host, listener.port.in_box);
  if (journal_.flush()) return reset_connection(std::move(socket));
  const auto visitor = visitors_.emplace(visitors_.end());
  visitor->socket = std::move(socket);
  const Callback forget = [this, visitor] {
    last_departure_ = now();
    visitors_.erase(visitor);
  };
  network_->dial(listener.port.in_box, [this, visitor, forget](Fd stream) {
    if (stream) {
      visitor->tunnel.emplace(loop_, std::move(visitor->socket), std::move(stream), "", forget);
      return;
    }
    reset_connection(std::move(visitor->socket));
    forget();
  });
}

}  // namespace box::proxy
