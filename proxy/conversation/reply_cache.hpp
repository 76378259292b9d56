#pragma once

#include <map>
#include <optional>
#include <string>

#include "proxy/protocol/message.hpp"

namespace box::proxy {

// What one image, started in one way, has answered before. Each answer is an object with `result`
// or `error`.
class AnswerStore {
 public:
  virtual ~AnswerStore() = default;
  virtual std::optional<std::string> find(const std::string& key) = 0;
  // An empty answer removes the one that was kept.
  virtual void keep(const std::string& key, const std::string& answer) = 0;
};

// Answers the opening and the lists while there is no server, and knows what the client was told.
class ReplyCache {
 public:
  struct Recalled {
    std::string method;
    std::string params;
    std::string answer;
  };

  explicit ReplyCache(AnswerStore* store) : store_(store) {}

  // Names a question and the kind of client that asks it; empty if its answer is not remembered.
  // `initialize` is the params with which a legacy client opened.
  std::string key_of(std::string_view method, json::View params, json::View initialize) const;

  // The reply to the request, if one is remembered.
  std::optional<std::string> recall(const std::string& key, const Message& request);
  // Takes a live server's reply, and says whether the client was given another from memory.
  bool learn(const std::string& key, json::View reply, bool may_store);

  // What the client was given from memory, and no live server has confirmed.
  const std::map<std::string, Recalled>& unconfirmed() const { return unconfirmed_; }

 private:
  AnswerStore* store_;
  std::map<std::string, Recalled> unconfirmed_;
};

}  // namespace box::proxy
