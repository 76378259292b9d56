#include "proxy/conversation/client_setup.hpp"

#include "proxy/protocol/limits.hpp"

namespace box::proxy {
namespace {

constexpr size_t kMaxSettingBytes = 4096;

}  // namespace

void ClientSetup::take(const Message& request) {
  const std::string& method = request.method;
  if (method == "initialize") initialize_ = request.params ? request.params.raw() : "{}";
  if (method == "notifications/initialized") initialized_ = true;
  if (method == "resources/unsubscribe") settings_.erase(request.uri.text());
  if ((method == "resources/subscribe" || method == "logging/setLevel") && request.params &&
      request.params.raw().size() <= kMaxSettingBytes && settings_.size() < kMaxOpenRequests) {
    settings_[request.uri.text()] = {method, std::string(request.params.raw())};
  }
}

}  // namespace box::proxy
