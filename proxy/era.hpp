#pragma once

#include <string>
#include <string_view>

#include "audit/journal.hpp"
#include "proxy/message.hpp"

// All that differs between the protocol's revisions.
namespace box::proxy {

// Up to 2025-11-25 a session opens with `initialize`. From 2026-07-28 each request stands alone.
enum class Era { legacy, modern };

Era era_of(const Message& request);

// The revision that a request asks for; empty if it names none.
std::string revision_of(const Message& request);

enum class ErrorCode {
  parse = -32700,
  invalid_request = -32600,
  invalid_params = -32602,
  // An intermediary's own codes belong outside JSON-RPC's reserved range.
  unavailable = -31000,
  limit = -31001,
};

std::string error_reply(json::View id, ErrorCode code, std::string_view reason);
// For a line whose id can't be read.
std::string anonymous_error(std::string_view revision, ErrorCode code, std::string_view reason);

// What it takes to refuse a request later.
struct Refusable {
  // A tool's failure is a result, which clients show to the model. Other requests, and a call that
  // expects a task, can only get an error.
  bool as_result = false;
  Era era = Era::legacy;

  static Refusable of(const Message& request);
  std::string reply(json::View id, ErrorCode code, std::string_view reason) const;
};

audit::Outcome outcome_of(const Message& reply);

// Whether the request stays open by design, so that nobody should wait for its reply.
bool is_stream(std::string_view method);

}  // namespace box::proxy
