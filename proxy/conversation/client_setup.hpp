#pragma once

#include <map>
#include <string>

#include "proxy/protocol/message.hpp"

namespace box::proxy {

// What a client has set up with its server, to be said again to the next one.
class ClientSetup {
 public:
  void take(const Message& request);

  // The params of `initialize`; empty if there was none.
  const std::string& initialize() const { return initialize_; }
  bool initialized() const { return initialized_; }
  // Method and params of the requests whose effect lasts.
  const std::map<std::string, std::pair<std::string, std::string>>& settings() const {
    return settings_;
  }

 private:
  std::string initialize_;
  bool initialized_ = false;
  std::map<std::string, std::pair<std::string, std::string>> settings_;
};

}  // namespace box::proxy
