#pragma once

#include <limits>
#include <string>
#include <utility>

#include "sandbox/runtime/service.hpp"

namespace box::sandbox {

// Lines for a session from a client inside mcp-box, such as the router. They wait here so that the
// session is not entered while it is writing to that client.
class LineQueue {
 public:
  void push(std::string line) { lines_.push_back(std::move(line)); }
  void clear() { lines_ = Strings(); }

  // Hands over all the lines as one turn, if there are any.
  void deliver_to(Service& session, size_t max_message = std::numeric_limits<size_t>::max()) {
    if (lines_.empty()) return;
    Strings lines = std::exchange(lines_, {});
    auto line = lines.begin();
    const auto next = [&]() -> std::optional<proxy::Frame> {
      if (line == lines.end()) return std::nullopt;
      const size_t size = line->size();
      if (size > max_message)
        return proxy::Frame{.too_large = true, .envelopes = proxy::sniff(*line++)};
      return proxy::Frame{{std::string_view(line++->append(json::kPadding, ' ')).substr(0, size)}};
    };
    session.take_turn(next, now());
  }

 private:
  Strings lines_;
};

}  // namespace box::sandbox
