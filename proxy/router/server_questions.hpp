#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/request_id.hpp"
#include "proxy/router/server_table.hpp"

namespace box::proxy {

// The servers' requests that are with the client, such as for sampling or roots. Two servers may
// use one id or progress token, so the client sees an id of ours in place of both.
class ServerQuestions {
 public:
  ServerQuestions(RouterActions& actions, size_t servers) : actions_(actions), our_ids_(servers) {}

  // These take a server's request, and its cancellation of one.
  void ask(size_t server, const Message& request);
  void withdraw(size_t server, json::View id);
  void withdraw_all(size_t server);

  // These pass the client's message to the server that asked.
  void take_reply(const Message& reply);
  void take_progress(const Message& notification);
  // These send an error in place of the client's reply.
  void fail(json::View our_id, ErrorCode code, std::string_view reason);
  void fail_all(std::string_view reason);

 private:
  struct Question {
    size_t server = 0;
    std::string id;
    std::string progress_token;
  };

  std::optional<Question> take(const std::string& our_id);

  RouterActions& actions_;
  std::map<std::string, Question> questions_;  // The keys are our ids.
  // For each server, this maps the id_key() of its ids to ours.
  std::vector<std::map<std::string, std::string>> our_ids_;
};

}  // namespace box::proxy
