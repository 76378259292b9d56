#pragma once

#include <map>
#include <string>

#include "proxy/protocol/generation.hpp"

namespace box::proxy {

// Knows what the client has set up with its server, and whether it is still there. Each later
// server is told the same.
class ClientSetup {
 public:
  // Notes what a request or notification sets up, if anything.
  void take(const Message& request);
  void leave() { has_left_ = true; }

  // Returns the params of `initialize`, or "" if the client sent none.
  const std::string& initialize() const { return initialize_; }
  Generation generation() const {
    return initialize_.empty() ? Generation::modern : Generation::legacy;
  }
  // Returns true if the client can be sent a form while this request is open.
  bool can_show_forms_for(const Message& request) const;
  bool initialized() const { return initialized_; }
  // Returns the method and params of each request whose effect lasts, such as a subscription.
  const std::map<std::string, std::pair<std::string, std::string>>& settings() const {
    return settings_;
  }
  bool has_left() const { return has_left_; }

 private:
  std::string initialize_;
  bool initialized_ = false;
  std::map<std::string, std::pair<std::string, std::string>> settings_;
  bool has_left_ = false;
};

}  // namespace box::proxy
