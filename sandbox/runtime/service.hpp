#pragma once

#include <string>

#include "base/loop/loop.hpp"
#include "launcher/backend.hpp"
#include "proxy/transport/client_port.hpp"

namespace box::sandbox {

// What a client talks to: one sandbox, several behind a router, or a refusal.
class Service {
 public:
  // Each event is posted.
  struct Events {
    Callback on_change;  // Something has happened, so what the queries return may have changed.
    // This comes when every request has been answered, and no container is left.
    std::function<void(const launcher::Ending&)> on_ended;
  };

  virtual ~Service() = default;

  // Takes the frames of one read from the client, or none if only its port has changed.
  virtual void take_turn(const proxy::NextFrame& next, Instant time) = 0;
  // No more requests will come. Once the open ones are answered, the servers are asked to exit.
  virtual void dismiss() = 0;
  // Answers the open requests with the reason at once, and terminates the servers.
  virtual void stop(int status, const std::string& why) = 0;
  // Does the same after an exception, without waiting. The guardians remove the containers.
  virtual void abort(const std::string& problem) = 0;

  // Returns true while the client is owed a reply, or a server is being started for it.
  virtual bool is_busy() const = 0;
  // Returns true if the client has had a reply from a server or its cache.
  virtual bool has_passed_reply() const = 0;
  // Returns true if the client has had a reply that mcp-box made, such as a refusal.
  virtual bool has_sent_own_reply() const = 0;
};

}  // namespace box::sandbox
