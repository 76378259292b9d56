#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proxy/protocol/message.hpp"

namespace box::proxy {

// What a router asks its owner to do. A server is named by its place in the router's setup.
class RouterActions {
 public:
  virtual ~RouterActions() = default;
  // `own` marks a message that mcp-box has made.
  virtual void to_client(std::string_view line, bool own) = 0;
  // The owner must not call the router back before this returns.
  virtual void to_server(size_t server, std::string line) = 0;
  // Returns true if the server has so much left to read that no more may be added.
  virtual bool is_full(size_t server) const = 0;
  // The client has changed its generation, so the server must forget what it was asked so far.
  virtual void renew(size_t server) = 0;
  // Tells the user about this server. The text may hold its secrets.
  virtual void note(size_t server, std::string_view text) = 0;
};

// What a router knows of one server.
struct RoutedServer {
  std::string name;
  std::optional<std::string> ended;  // This holds the reason, once the server is gone for good.
  std::string handshake;             // This is the result, or empty until that has come.
  std::string handshake_error;

  // Returns true if the server has not ended and has the capability, if one is named. Until its
  // handshake has come, it may have any.
  bool offers(std::string_view capability = "") const {
    return !ended && (capability.empty() || handshake.empty() ||
                      json::View(handshake)["capabilities"][capability].is_object());
  }
};

using ServerTable = std::vector<RoutedServer>;

// Sends the line to each server that offers the capability, and is not full.
inline void broadcast(const ServerTable& servers, RouterActions& actions, const std::string& line,
                      std::string_view capability = "") {
  for (size_t at = 0; at < servers.size(); ++at) {
    if (servers[at].offers(capability) && !actions.is_full(at)) actions.to_server(at, line);
  }
}

}  // namespace box::proxy
