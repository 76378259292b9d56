#pragma once

#include "proxy/conversation/conversation.hpp"

namespace box::proxy {

// Refuses and records what a router can give to no server. For a malformed line it is a
// conversation with no server, so such a line is treated as it is under `run`.
class Rejector : private Actions {
 public:
  using Send = std::function<void(std::string_view line)>;

  Rejector(audit::Sink& log, size_t max_message, Send to_client);

  void refuse_malformed(const Frame& frame, Instant time);
  void refuse(const Message& request, std::string_view rule, ErrorCode code,
              const std::string& reason);
  audit::Journal& journal() { return journal_; }

 private:
  void forward(Side /*to*/, std::string_view /*line*/, const Message* /*parsed*/) override {}
  void send(Side to, std::string_view line) override {
    if (to == Side::client) to_client_(line);
  }
  void set_aside(std::string_view /*line*/) override {}
  void note(std::string_view /*text*/) override {}

  Send to_client_;
  const policy::Policy policy_;
  const Masker masker_;
  audit::Journal journal_;
  Questions questions_;
  Conversation conversation_;
};

}  // namespace box::proxy
