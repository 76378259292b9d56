#pragma once

#include <string>
#include <string_view>

#include "base/json/scanner.hpp"

namespace box::proxy {

enum class Side { client, server };

// The reading of one line of JSON-RPC. Its views point into that line.
struct Message {
  enum class Kind {
    request,
    notification,
    reply,
    batch,
    invalid,     // It is JSON, but not a message that every parser reads alike; see `problem`.
    unreadable,  // It is not one JSON object or array.
    too_deep,
  };

  Kind kind = Kind::unreadable;
  std::string problem;
  std::string_view line;

  json::View version;
  json::View id;
  std::string method;
  json::View params;
  json::View result;
  json::View error;

  // These are members of `params`.
  json::View name;
  json::View arguments;
  json::View uri;
  json::View meta;
  json::View request_id;
  json::View request_state;
  // This is a member of `params` or of `result`.
  json::View task;
  // These are members of `result`.
  json::View is_error;
  json::View result_type;
  json::View structured;
  // A client could take the result for a list of tools, prompts or resource templates.
  bool may_be_list = false;
  // A client could take the result for that of `initialize` or `server/discover`.
  bool may_be_handshake = false;
};

// Returns true for a batch that begins with a message, and has no more than kMaxOpenRequests. Only
// 2025-03-26 lets a server send one.
bool is_batch_of_messages(const Message& message);

// Returns true if a parser could take the key for `word`. Some ignore case, and some stop at a NUL.
bool reads_as(std::string_view key, std::string_view word);

// Returns the document with this member in one of its objects, and no other that could be read as
// it. An empty value leaves it out.
std::string with_only(std::string_view document, json::View object, std::string_view key,
                      std::string_view value);

inline std::string_view object_or_empty(json::View object) {
  return object.is_object() ? object.raw() : "{}";
}

// Reads the lines of one side, and marks those that two JSON parsers could read differently.
class MessageParser {
 public:
  // A client's line may repeat no key at all; a server's may repeat none at its top level.
  explicit MessageParser(Side from)
      : from_(from), scanner_(from == Side::client ? json::kMaxDepth : 1) {}

  Message parse(json::Padded line);

 private:
  Side from_;
  json::Scanner scanner_;
};

}  // namespace box::proxy
