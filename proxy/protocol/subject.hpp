#pragma once

#include <string>

#include "audit/write/journal.hpp"
#include "proxy/protocol/message.hpp"

// Describes a client's request and its outcome for the log.
namespace box::proxy {

// Returns true for the requests that rules cover and the log records: tool calls, resource reads
// and uses of a prompt.
bool is_call(std::string_view method);

// Returns the name of the tool or prompt, or the URI of the resource.
std::string target_of(const Message& message);

// The subject points into `target`, which the caller keeps.
audit::Subject subject_of(json::View id, std::string_view method, std::string_view target,
                          json::View arguments);

audit::Outcome outcome_of(const Message& reply);
// A tool that runs a command, as `run_command` does, reports its status in `structuredContent` and
// is no error to its client. Returns that `exit_code` if it is not 0.
json::View failed_exit_code(const Message& reply);
// Returns what a reply says in words, with the kind of each part that is not text in its place.
Strings texts_of_reply(json::View reply);

}  // namespace box::proxy
