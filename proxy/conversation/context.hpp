#pragma once

#include <string_view>

#include "audit/write/journal.hpp"
#include "policy/policy.hpp"
#include "proxy/conversation/questions.hpp"
#include "proxy/conversation/snapshots.hpp"
#include "proxy/protocol/message.hpp"

namespace box::proxy {

// What a conversation asks its owner to do.
class Actions {
 public:
  virtual ~Actions() = default;
  // Passes on the other side's message. `parsed` is its reading, or null if none is at hand.
  virtual void forward(Side to, std::string_view line, const Message* parsed) = 0;
  // Sends a message that mcp-box has made.
  virtual void send(Side to, std::string_view line) = 0;
  // Takes a line that the server printed, and that is not JSON-RPC.
  virtual void set_aside(std::string_view line) = 0;
  // Tells the user. The text may hold a secret, which must be masked first.
  virtual void note(std::string_view text) = 0;
};

// What every part of one conversation works with.
struct Context {
  const policy::Policy& policy;
  size_t max_message = 0;
  const Masker& masker;
  audit::Journal& journal;
  Actions& actions;
  Questions& questions;
  std::string name;                // This is the sandbox's name.
  Snapshots* snapshots = nullptr;  // This is null unless the workspace is tracked.
};

}  // namespace box::proxy
