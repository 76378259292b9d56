#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json/view.hpp"
#include "base/text/time.hpp"
#include "proxy/protocol/sniffer.hpp"

namespace box::proxy {

// Keeps a request from waiting for ever after its reply came in a line that is no message, such as
// one with other text before it. That line may also be a log line that quotes the reply, so the
// real one is given a moment to follow.
class GarbledReplies {
 public:
  static constexpr Milliseconds kWait{1000};

  // Takes a line from the server that is no message.
  void suspect(std::string_view line, const std::function<bool(json::View id)>& is_open,
               Instant time);
  // Takes any line from the server, before suspect() does.
  void clear_answered(std::string_view line);
  // Returns an error reply for each request whose real reply has not come in time.
  Strings expire(Instant time);
  // Gives the real replies another moment, as they may be waiting in the pipe.
  void postpone(Instant time) { deadline_ = time + kWait; }
  Instant deadline() const { return deadline_; }

 private:
  struct Suspect {
    std::string id;
    Instant deadline;
  };

  std::vector<Envelope> envelopes_in(std::string_view line);

  std::optional<Sniffer> pretty_printed_;    // Reads the object whose lines are still coming.
  std::map<std::string, Suspect> suspects_;  // The keys are from id_key().
  Instant deadline_ = Instant::max();
};

}  // namespace box::proxy
