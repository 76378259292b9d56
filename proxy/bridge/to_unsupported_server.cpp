// A server that has no revision of the protocol in common with mcp-box.
#include <fmt/format.h>

#include "proxy/bridge/translator.hpp"
#include "proxy/protocol/builders.hpp"

namespace box::proxy {
namespace {

class ToUnsupportedServer final : public Translator {
 public:
  ToUnsupportedServer(json::View supported, Outbox& outbox)
      : reason_(fmt::format("the server only speaks the protocol revisions {}, which this mcp-box "
                            "can't serve. Upgrade mcp-box, or start this server with 'mcp-box run'",
                            head(supported.raw(), 200))),
        outbox_(outbox) {}

  void from_client(const Message& message) override {
    if (message.kind == Message::Kind::request)
      outbox_.to_client.push_back(error_reply(message.id, ErrorCode::invalid_request, reason_));
  }
  void from_server(const Message& /*message*/) override {}
  std::string give_up(json::View id) override { return std::string(id.raw()); }

 private:
  std::string reason_;
  Outbox& outbox_;
};

}  // namespace

std::unique_ptr<Translator> to_unsupported_server(json::View supported, Outbox& outbox) {
  return std::make_unique<ToUnsupportedServer>(supported, outbox);
}

}  // namespace box::proxy
