#pragma once

#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "proxy/gate/box_network.hpp"
#include "proxy/gate/connection_log.hpp"
#include "proxy/gate/dialer.hpp"
#include "proxy/gate/name_table.hpp"
#include "proxy/gate/refusal_log.hpp"
#include "proxy/gate/tunnel.hpp"

namespace box::proxy {

// A box's only way out. It gives each allowed name an address inside the box, relays connections to
// that address to the real host, refuses all else, and records both.
class Gate {
 public:
  static constexpr size_t kMaxConnections = 1024;

  // Returns the `seq` of each call that is open now, which a record names as its likely cause.
  using OpenCalls = std::function<std::vector<uint64_t>()>;

  struct Setup {
    const policy::NetworkAccess& access;
    const std::optional<WebProxy>& proxy;
    const Masker& masker;
    audit::Journal& journal;
    OpenCalls open_calls;
    std::string label;  // This goes before what the user is told.
  };

  Gate(Loop& loop, Setup setup, std::unique_ptr<BoxNetwork> network);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  // Ends each connection, and records that.
  ~Gate();

 private:
  struct Connection {
    audit::Destination destination;
    Instant since;
    Fd box;  // This is open until the tunnel takes it.
    std::optional<Dialer> dialer;
    std::optional<Tunnel> tunnel;
    ConnectionLog::Entry entry;
    std::string address;  // This is the last address that was dialled.
  };
  using Position = std::list<Connection>::iterator;

  std::string reply_to(const DnsQuery& query);
  void admit(Fd box, uint32_t address, uint16_t port);
  void on_dialed(Position connection, Dialer::Outcome outcome);
  void close(Position connection, std::string_view error);

  Loop& loop_;
  Setup setup_;
  NameTable names_;
  RefusalLog refusals_;
  ConnectionLog log_;
  std::unique_ptr<BoxNetwork> network_;
  std::list<Connection> connections_;
};

}  // namespace box::proxy
