#pragma once

#include <map>
#include <optional>
#include <string>

#include "proxy/conversation/client_setup.hpp"

namespace box::proxy {

// Keeps what one image, started in one way, has replied before. Each entry is a JSON object with
// `result` or `error`.
class ReplyStore {
 public:
  virtual ~ReplyStore() = default;
  virtual std::optional<std::string> find(const std::string& key) = 0;
  // An empty entry removes the one that was kept.
  virtual void keep(const std::string& key, const std::string& entry) = 0;
};

// Answers the handshake and the lists while there is no server, and knows what the client was told.
class ReplyCache {
 public:
  // A request that was answered from the cache.
  struct Hit {
    std::string method;
    std::string params;
    std::string entry;
  };

  // With no store, nothing is cached.
  ReplyCache(ReplyStore* store, const ClientSetup& client) : store_(store), client_(client) {}

  // Returns a name for the request and this kind of client, or "" if its reply is not cached.
  std::string key_of(std::string_view method, json::View params) const;
  // Returns the reply to the request, if one is cached.
  std::optional<std::string> reply_to(const Message& request);
  // Takes a live server's reply. Returns true if the client was given a different one.
  bool learn(const std::string& key, json::View reply, bool may_store);
  // Returns the hits that no live server has confirmed yet, by their keys.
  const std::map<std::string, Hit>& unconfirmed() const { return unconfirmed_; }

 private:
  ReplyStore* store_;
  const ClientSetup& client_;
  std::map<std::string, Hit> unconfirmed_;
};

}  // namespace box::proxy
