#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "base/os/files.hpp"
#include "proxy/protocol/message.hpp"

namespace box::sandbox {

// Asks a client for its roots, at the first moment that its protocol generation allows, and keeps
// the lines that are meant for the server which will have that folder. It does no I/O.
class RootsRequest {
 public:
  // Says what becomes of one of the client's lines.
  struct Step {
    bool passes = false;  // The present server gets the line.
    std::string to_client;
  };

  Step take(const proxy::Message& message);
  // Takes a line for the client, and returns what the client gets in its place, if that differs.
  // An empty text stands for nothing. `is_replaced` is true while the server is being stopped.
  std::optional<std::string> intercept(std::string_view line, bool is_replaced);
  // Stops waiting for the answer, if there is none yet.
  void give_up() { state_ = State::settled; }

  bool awaits_answer() const { return state_ == State::asked; }
  bool is_settled() const { return state_ == State::settled; }
  // Returns true if calls may still come that need without_answer().
  bool expects_repeats() const { return expects_repeats_; }
  // Returns an empty path if the client has named no folder.
  const Path& root() const { return root_; }
  size_t held_bytes() const { return held_bytes_; }
  // Returns the lines that the server is now to get. A new server first hears the handshake, and
  // the streams that are open.
  Strings release(bool for_new_server);
  // Returns the first server's refusal of the handshake, if the client has yet to hear it.
  std::string take_refusal() { return std::exchange(refusal_, ""); }

  // Returns a modern client's repeated call as it was at first, or nothing for any other message.
  static std::optional<std::string> without_answer(const proxy::Message& message);

 private:
  enum class State { waiting_for_moment, asked, settled };

  Step take_modern(const proxy::Message& request);
  std::string question() const;
  void hold(std::string line);
  void settle(json::View answer);

  State state_ = State::waiting_for_moment;
  std::string id_;
  std::string handshake_;
  std::string refusal_;
  std::map<std::string, std::string> streams_;  // These are requests, by the keys of their ids.
  bool hides_handshake_ = false;                // The client has had a reply to it already.
  Strings held_;
  size_t held_bytes_ = 0;
  Path root_;
  bool expects_repeats_ = false;
};

}  // namespace box::sandbox
