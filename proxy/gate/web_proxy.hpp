#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text/text.hpp"

namespace box::proxy {

// The host's HTTPS_PROXY, through which connections are tunnelled.
class WebProxy {
 public:
  // Returns nothing for an empty `url`. One that mcp-box can't use has a `problem`.
  static std::optional<WebProxy> parse(std::string_view url, std::string_view no_proxy);
  static std::optional<WebProxy> from_environment();

  // Returns false if NO_PROXY names the host.
  bool serves(std::string_view name, uint16_t wanted_port) const;
  // Returns the CONNECT request for the host.
  std::string request(std::string_view name, uint16_t wanted_port) const;

  std::string host;
  uint16_t port = 80;
  std::string problem;

 private:
  std::string credentials_;
  Strings exceptions_;
};

}  // namespace box::proxy
