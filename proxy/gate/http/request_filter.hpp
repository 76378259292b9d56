#pragma once

#include <memory>
#include <optional>

#include "audit/write/journal.hpp"
#include "policy/http_rules.hpp"
#include "proxy/gate/http/message_reader.hpp"
#include "proxy/gate/keys/key_swap.hpp"

namespace box::proxy::http {

// A refusal has the first of these rules if a connection or a message can't be read, and the second
// if a key would go out unencrypted.
inline constexpr const char* kUnreadableRule = "network.unreadable";
inline constexpr const char* kCleartextRule = "network.cleartext";

// Describes the host at the other end of a decrypted connection.
struct Origin {
  std::string host;
  uint16_t port = 0;
  bool may_carry_keys = false;  // The connection is encrypted, or stays on the user's machine.
};

// Judges one request, and passes it on with its placeholders replaced. It writes each message
// anew, so the host never sees the box's own framing. Its methods take what they can from the start
// of `input`, and throw a BadMessage.
class RequestFilter {
 public:
  // The arguments must outlive the filter.
  RequestFilter(const Origin& origin, const policy::HttpRules& rules, KeySwap& swap);

  // Returns true once the head is whole. Nothing has gone out then.
  bool read_head(std::string_view& input);
  // Returns a refusal, or else makes head() ready to go out.
  std::optional<policy::Refusal> judge();
  // Passes one piece of the body on. Returns false if it needs more input for that.
  bool pass_body(std::string_view& input, std::string& output);

  bool is_done() const { return reader_->is_done(); }
  const Head& head() const { return head_; }
  // Returns what the log may know of the request.
  const audit::Request& summary() const { return summary_; }
  // Returns a sentence if the request had a placeholder where it is not replaced, and else "".
  const std::string& advice() const { return advice_; }

 private:
  std::optional<policy::Refusal> check_rules() const;
  void keep_response_readable();
  bool fill_in_keys();
  void look_for_placeholder(std::string_view text, bool policy::KeyBinding::*place);

  const Origin& origin_;
  const policy::HttpRules& rules_;
  KeySwap& swap_;
  std::unique_ptr<MessageReader> reader_;
  bool has_begun_ = false;
  Head head_;
  audit::Request summary_;
  std::optional<Replacer::Stream> body_;  // This is set if the body may carry a key.
  std::string advice_;
};

}  // namespace box::proxy::http
