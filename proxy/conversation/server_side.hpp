#pragma once

#include "proxy/conversation/parts.hpp"
#include "proxy/protocol/framer.hpp"

namespace box::proxy {

// Decides what becomes of each line from the server. None is trusted.
class ServerSide {
 public:
  explicit ServerSide(Parts& parts) : parts_(parts), context_(parts.context) {}

  void take(const Frame& frame, Instant time);
  // Takes a reply from the cache as if the server had sent it, so today's policy and pins apply.
  void take_cached(const std::string& reply, Instant time);
  // Passes on the replies whose snapshot has ended, or all that wait for one.
  void take_held_replies(bool all, Instant time);
  // Asks a new server again for what the client was told from the cache.
  void confirm_cached();

  // Returns true once any of the client's requests has had a reply, from a server or the cache.
  bool has_replied() const { return has_replied_; }

 private:
  bool must_wait(const Message& reply);
  void take_line(json::Padded line, Instant time, bool in_batch);
  void take_notification(const Message& notification);
  void take_request(const Message& request);
  void take_reply(const Message& reply, Instant time);
  void take_own_reply(const OwnRequests::Request& request, const Message& reply);
  void fail_unread(const std::vector<Envelope>& envelopes, const Denial& denial, Instant time);
  void update_cache(const std::string& key, const Message& reply);
  void pass_to_client(std::string_view line, const Message* parsed,
                      std::vector<json::View> unmasked = {});
  bool is_diverted(std::string_view line);

  Parts& parts_;
  const Context& context_;
  MessageParser parser_{Side::server};
  bool has_replied_ = false;
};

}  // namespace box::proxy
