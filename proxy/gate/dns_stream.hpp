#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/loop/input.hpp"
#include "base/loop/output.hpp"
#include "proxy/gate/dns.hpp"

namespace box::proxy {

// Carries DNS over one TCP connection, which a resolver opens when a reply was too large for UDP.
class DnsStream {
 public:
  using OnQuery = std::function<void(const DnsQuery& query, DnsReply reply)>;

  DnsStream(Loop& loop, Fd stream, OnQuery on_query);

 private:
  void take(std::string_view chunk);

  OnQuery on_query_;
  std::string unread_;
  std::optional<ChunkReader> input_;
  std::shared_ptr<Output> output_;  // A reply may come after the stream is gone.
};

}  // namespace box::proxy
