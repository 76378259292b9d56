#pragma once

#include <string>
#include <string_view>

#include "proxy/protocol/generation.hpp"

namespace box::proxy {

enum class ErrorCode {
  parse = -32700,
  invalid_request = -32600,
  unknown_method = -32601,
  invalid_params = -32602,
  legacy_unknown_resource = -32002,
  unsupported_revision = -32022,
  // An intermediary's own codes belong outside JSON-RPC's reserved range.
  unavailable = -31000,
  limit = -31001,
};

bool has_code(json::View error, ErrorCode code);

// These build the JSON-RPC messages that mcp-box sends. An error's text begins with "mcp-box: ".
std::string error_reply(json::View id, ErrorCode code, std::string_view reason,
                        json::View data = {});
std::string result_reply(json::View id, std::string_view result);
// Returns the error for a line whose id can't be read, in the form that the revision requires.
std::string anonymous_error(std::string_view revision, ErrorCode code, std::string_view reason);
// Returns a request, or a notification if there is no id.
std::string own_message(json::View id, std::string_view method, std::string_view params);
std::string cancellation(json::View request_id);

// Remembers which form the refusal of a request must take, for when the request's bytes are gone.
struct Refusable {
  // A tool's failure is a result, which clients show to the model. Other requests, and a call that
  // expects a task, can only get an error.
  bool as_result = false;
  Generation generation = Generation::legacy;

  static Refusable of(const Message& request);
  std::string reply(json::View id, ErrorCode code, std::string_view reason) const;
};

}  // namespace box::proxy
