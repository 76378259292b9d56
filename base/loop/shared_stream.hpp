#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/loop/loop.hpp"
#include "base/os/fd.hpp"
#include "base/stream/multiplexer.hpp"

namespace box {

// Runs a multiplexer on the loop. The container's owner uses its stdio and notices, and the gate
// its messages and connections.
class SharedStream {
 public:
  // These are called at once, and must not destroy the stream.
  using OnNotice = std::function<void(stream::Notice)>;
  using OnProblem = std::function<void(std::string_view broken_rule)>;
  using OnMessage = std::function<void(std::string_view message, stream::ChannelId opened)>;

  SharedStream(Loop& loop, Fd input, Fd output, std::string_view preamble, OnNotice on_notice,
               OnProblem on_problem);

  // Messages are dropped while this is null.
  void set_on_message(OnMessage on_message) { on_message_ = std::move(on_message); }
  void attach(stream::ChannelId id, Fd local, stream::Channel::Kind kind);
  void send_message(std::string_view message) { multiplexer_.send_message(message); }
  void send_notice(stream::Notice notice) { multiplexer_.send_notice(notice); }
  // Takes what a peer that is gone has left in the stream.
  void drain();
  bool was_cut_short() const { return multiplexer_.was_cut_short(); }

 private:
  Loop& loop_;
  OnMessage on_message_;
  stream::Multiplexer multiplexer_;
};

}  // namespace box
