#pragma once

#include <list>

#include "proxy/gate/box_network.hpp"
#include "proxy/gate/dialer.hpp"
#include "proxy/gate/name_service.hpp"
#include "proxy/gate/request_log.hpp"
#include "proxy/gate/tls/terminator.hpp"
#include "proxy/gate/tunnel.hpp"

namespace box::proxy {

// A box's only way out. It relays connections to allowed hosts, holds those that the user is being
// asked about, refuses all else, and records both.
class Gate {
 public:
  static constexpr size_t kMaxConnections = 1024;

  struct Setup {
    Permits& permits;
    const std::optional<WebProxy>& proxy;
    const Keyring& keyring;
    tls::Terminator* terminator;  // This is null if the policy has the gate decrypt no host.
    const Masker& masker;
    audit::Journal& journal;
    OpenCalls open_calls;
    RefusalLog::OnBlocked on_blocked;
    std::string label;  // This goes before what the user is told.
  };

  // `network` must outlive the gate, and report nothing after it.
  Gate(Loop& loop, Setup setup, BoxNetwork& network);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  // Ends each connection, and records that.
  ~Gate();

  // The permits have changed. Held connections go on or are refused, and open ones that are no
  // longer allowed are ended.
  void reconsider();
  // Returns true if a connection waits for the user's answer.
  bool holds_connection() const;

 private:
  // A connection with neither a dialer nor a tunnel is held.
  struct Connection {
    bool is_held() const { return !dialer && !tunnel; }

    audit::Destination destination;
    Instant since;
    Fd box;  // This is open until the tunnel takes it.
    std::optional<Dialer> dialer;
    std::unique_ptr<Tunnel> tunnel;
    ConnectionLog::Entry entry;
    std::string address;  // This is the last address that was dialled.
  };
  using Position = std::list<Connection>::iterator;

  bool wants(const policy::Address& address, uint16_t port);
  bool is_second_try(const policy::Address& address, uint16_t port);
  void admit(Fd box, const policy::Address& address, uint16_t port);
  void decide(Position connection, Permits::Asking asking);
  bool was_given_up(Position connection) const;
  void dial(Position connection);
  void on_dialed(Position connection, Dialer::Outcome outcome);
  std::unique_ptr<Tunnel> open_tunnel(Position connection, Dialer::Outcome outcome);
  void close(Position connection, std::string_view error);

  Loop& loop_;
  Setup setup_;
  BoxNetwork& network_;
  RefusalLog refusals_;
  ConnectionLog log_;
  RequestLog requests_;
  NameService names_;
  std::list<Connection> connections_;
  // This is the last refused attempt on localhost, unless that was itself a second try.
  struct {
    bool is_v4 = false;
    uint16_t port = 0;
    Instant time;
  } first_try_;
};

}  // namespace box::proxy
