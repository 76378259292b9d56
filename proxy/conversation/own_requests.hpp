#pragma once

#include <map>

#include "base/json/string.hpp"
#include "base/text/digest.hpp"
#include "proxy/conversation/context.hpp"
#include "proxy/conversation/reply_cache.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/request_id.hpp"

namespace box::proxy {

// The requests that mcp-box itself sends to the server. Their replies never reach the client.
class OwnRequests {
 public:
  struct Request {
    std::string method;
    std::string cache_key;
    bool is_listing = false;  // Calls wait for its reply.
  };

  OwnRequests(const Context& context, const ReplyCache& cache) : context_(context), cache_(cache) {}

  void send(const std::string& method, std::string_view params, bool is_listing = false) {
    const std::string id = own_id();
    open_[id] = {method, cache_.key_of(method, json::View(params)), is_listing};
    context_.actions.send(Side::server, own_message(json::View(json::quote(id)), method, params));
  }

  bool has(json::View id) const { return open_.contains(id.text()); }
  std::optional<Request> take(json::View id) {
    const auto entry = open_.extract(open_.empty() ? "" : id.text());
    return entry ? std::optional(entry.mapped()) : std::nullopt;
  }

  void forget_listing(std::string_view method) {
    std::erase_if(open_, [&](const auto& open) {
      return open.second.is_listing && open.second.method == method;
    });
  }
  void forget_all() { open_.clear(); }

 private:
  const Context& context_;
  const ReplyCache& cache_;
  std::map<std::string, Request> open_;  // The keys are their ids.
};

}  // namespace box::proxy
