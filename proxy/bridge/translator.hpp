#pragma once

#include <memory>
#include <string>

#include "proxy/protocol/message.hpp"

namespace box::proxy {

// The lines that a bridge has for each side.
struct Outbox {
  Strings to_server;
  Strings to_client;
  Strings answers;  // These go to the server, in reply to its own requests.
};

// Carries the messages between a client and a server of different generations, after the handshake.
class Translator {
 public:
  virtual ~Translator() = default;
  virtual void from_client(const Message& message) = 0;
  virtual void from_server(const Message& message) = 0;
  // The server's reply to this id can't be read. Returns the id that the client knows it by.
  virtual std::string give_up(json::View id) = 0;
};

// `handshake` is the result of the server's `initialize`.
std::unique_ptr<Translator> to_legacy_server(json::View handshake, Outbox& outbox);
// `meta` is what each of the client's requests is to carry.
std::unique_ptr<Translator> to_modern_server(std::string meta, Outbox& outbox);

// Replies to each request with an error, for a server whose `supported` revisions we don't speak.
std::unique_ptr<Translator> to_unsupported_server(json::View supported, Outbox& outbox);

// Returns an id for a request of the bridge's own, which no peer can guess.
std::string bridge_id();
bool is_bridge_id(json::View id);

}  // namespace box::proxy
