#pragma once

#include <list>
#include <optional>

#include "base/loop/record_lookup.hpp"
#include "proxy/gate/connection_log.hpp"
#include "proxy/gate/dns_stream.hpp"
#include "proxy/gate/name_table.hpp"
#include "proxy/gate/permits.hpp"
#include "proxy/gate/refusal_log.hpp"

namespace box::proxy {

// Returns the `seq` of each call that is open now, which a record names as its likely cause.
using OpenCalls = std::function<std::vector<uint64_t>()>;

// The box's name server. It answers for an address by itself, with one that stands for the name.
// Only the SRV and TXT records of allowed domains are asked of a real name server.
class NameService {
 public:
  struct Setup {
    Permits& permits;
    RefusalLog& refusals;
    ConnectionLog& log;
    OpenCalls open_calls;
    const std::string& own_name;  // This is the box's host name, once the box has told it.
  };

  NameService(Loop& loop, Setup setup) : loop_(loop), setup_(std::move(setup)) {}
  NameService(const NameService&) = delete;
  NameService& operator=(const NameService&) = delete;
  // Records the end of each look-up that is under way.
  ~NameService();

  void take_query(const DnsQuery& query, const DnsReply& reply);
  void take_stream(Fd stream);
  // Goes on with the look-ups that were held for the user's answer.
  void reconsider();

  // Returns the name that the address stands for, or else the address as a host.
  std::string host_at(const policy::Address& address) const;

 private:
  struct Relayed {
    DnsQuery query;
    DnsReply reply;
    audit::Destination destination;
    Instant since;
    ConnectionLog::Entry entry;
    std::optional<RecordLookup> lookup;  // This has no value while the query is held.
  };
  using Position = std::list<Relayed>::iterator;

  std::string answer(const DnsQuery& query, const std::string& name);
  void decide(Position relayed, Permits::Asking asking);
  void look_up(Position relayed);
  void finish(Position relayed, const std::string& reply, std::string_view error = "");

  Loop& loop_;
  Setup setup_;
  NameTable names_;
  std::list<Relayed> relayed_;
  std::list<DnsStream> streams_;
};

}  // namespace box::proxy
