#pragma once

#include <functional>
#include <list>
#include <vector>

#include "proxy/gate/connection_log.hpp"
#include "proxy/gate/dialer.hpp"
#include "proxy/gate/name_table.hpp"
#include "proxy/gate/refusal_log.hpp"
#include "proxy/gate/tunnel.hpp"

namespace box::proxy {

// A box's only way out: serves DNS and the allowed ports on sockets that were made inside it.
class Gate {
 public:
  static constexpr size_t kMaxConnections = 1024;

  using OpenCalls = std::function<std::vector<uint64_t>()>;

  struct Setup {
    const policy::NetworkAccess& access;
    const std::optional<WebProxy>& proxy;
    const Masker& masker;
    audit::Journal& journal;
    OpenCalls open_calls;
    std::string label;  // Goes before what the user is told.
  };

  // `sockets` are for DNS, then for each of the policy's ports. Throws a Failure if they are not.
  Gate(Loop& loop, Setup setup, std::vector<Fd> sockets);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  // Ends each connection, on the record.
  ~Gate();

 private:
  struct Socket {
    Fd fd;
    std::optional<FdWatch> watch;
  };

  struct Connection {
    audit::Destination destination;
    Instant since;
    Fd box;  // Until the tunnel takes it.
    std::optional<Dialer> dialer;
    std::optional<Tunnel> tunnel;
    ConnectionLog::Entry entry;
    std::string address;  // The last one that was dialled.
  };
  using Position = std::list<Connection>::iterator;

  void answer_query();
  void accept(Socket& listener, uint16_t port);
  void admit(Fd box, uint16_t port);
  void on_dialed(Position connection, Dialer::Outcome outcome);
  void close(Position connection, std::string_view error);

  Loop& loop_;
  Setup setup_;
  NameTable names_;
  RefusalLog refusals_;
  ConnectionLog log_;
  std::list<Socket> sockets_;
  std::list<Connection> connections_;
  Timer resume_;
};

}  // namespace box::proxy
