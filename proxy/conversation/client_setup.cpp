#include "proxy/conversation/client_setup.hpp"

#include "proxy/protocol/elicitation.hpp"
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

bool ClientSetup::can_show_forms_for(const Message& request) const {
  return can_show_forms(generation_of(request) == Generation::modern
                            ? capabilities_of(request)
                            : json::View(initialize_)["capabilities"]);
}

}  // namespace box::proxy
