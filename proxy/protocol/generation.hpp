#pragma once

#include <string>
#include <string_view>

#include "audit/write/journal.hpp"
#include "proxy/protocol/message.hpp"

// How each of the protocol's revisions spells its messages.
namespace box::proxy {

// Up to 2025-11-25 a session opens with `initialize`. From 2026-07-28 each request stands alone.
enum class Generation { legacy, modern };

inline constexpr std::string_view kModernRevision = "2026-07-28";
inline constexpr std::string_view kLastLegacyRevision = "2025-11-25";

Generation generation_of(const Message& request);

// The revision that a request asks for; empty if it names none.
std::string revision_of(const Message& request);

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

std::string error_reply(json::View id, ErrorCode code, std::string_view reason);
bool has_code(json::View error, ErrorCode code);
std::string result_reply(json::View id, std::string_view result);
// For a line whose id can't be read.
std::string anonymous_error(std::string_view revision, ErrorCode code, std::string_view reason);

// What it takes to refuse a request later.
struct Refusable {
  // A tool's failure is a result, which clients show to the model. Other requests, and a call that
  // expects a task, can only get an error.
  bool as_result = false;
  Generation generation = Generation::legacy;

  static Refusable of(const Message& request);
  std::string reply(json::View id, ErrorCode code, std::string_view reason) const;
};

// A request, or with no id a notification.
std::string own_message(json::View id, std::string_view method, std::string_view params);
std::string cancellation(json::View request_id);
// The `_meta` that a request of ours needs to be of this one's era; empty if none.
std::string meta_for_own_request(const Message& request);

// Those that this request declares; no value if it is of a kind that declares none.
json::View capabilities_of(const Message& request);
bool can_show_forms(json::View capabilities);
// The params of an elicitation that asks yes or no.
std::string confirmation_form(std::string_view question);
std::string input_required_reply(json::View id, std::string_view form, std::string_view state);
// Whether a repeated call has this member of `params` only for being repeated.
inline bool is_round_field(std::string_view key) {
  return key == "requestState" || key == "inputResponses";
}
// The elicitation's result in a repeated call.
json::View confirmation_in(const Message& call);
// "accept" only for a plain yes; else "decline", "cancel" or "error".
std::string_view answer_in(json::View result);

audit::Outcome outcome_of(const Message& reply);
// A tool that runs a command, as `run_command` does, reports its status in `structuredContent` and
// is no error to its client. Returns that `exit_code` if it is not 0.
json::View failed_exit_code(const Message& reply);

// Whether the request stays open by design, so that nobody should wait for its reply.
bool is_stream(std::string_view method);

bool is_handshake(std::string_view method);
// The params of the request that opens with a server as this request's client would.
std::string initialize_params(std::string_view revision, json::View capabilities,
                              json::View client);
std::string modern_meta(json::View capabilities, json::View client);
json::View client_of(const Message& request);
// Empty if we speak the revision that a modern request names, and it has all that this needs.
std::string refusal_of_revision(const Message& request);
// Returns the newest revision that we speak among a server's `supported` ones, or "" if there is
// none.
std::string_view common_revision(json::View supported);
// That which a legacy client is answered with.
std::string_view agreed_revision(std::string_view asked);
// The server is we, unless `server` describes another.
std::string handshake_result(Generation generation, std::string_view revision,
                             json::View capabilities, json::View instructions,
                             json::View server = {});
json::View server_of(json::View handshake);
// A bridge marks the result that it makes for a server that only knows `initialize`.
std::string marked_as_legacy(std::string_view handshake);
bool is_marked_as_legacy(json::View handshake);

// These take a message of one era, and give it as the other has it.
std::string as_modern_request(const Message& request, std::string_view meta);
std::string as_legacy_request(const Message& request);
std::string as_modern_reply(std::string_view line, std::string_view method);
std::string as_legacy_reply(std::string_view line);

}  // namespace box::proxy
