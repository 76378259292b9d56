#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/stream/frame.hpp"
#include "base/stream/pollable.hpp"
#include "base/stream/write_queue.hpp"

namespace box::stream {

// A channel's sender stops when this much of its data has not been passed on by the receiver.
inline constexpr size_t kWindowBytes = size_t{256} << 10U;

// Holds one side of one channel: the descriptor that it leads to, and its flow control.
class Channel {
 public:
  // A source is a pipe that we read, and a sink is one that we write. A connection is a TCP socket.
  enum class Kind { source, sink, connection };

  Channel(PollablePtr local, Kind kind);

  // These two return false if the peer has broken the rules of flow control.
  bool take_data(std::string_view bytes);
  bool take_credit(size_t amount);
  void take_end();
  // Makes the local peer of a connection see a reset once the channel is destroyed.
  void take_reset();
  // Writes what had to wait, and notices a hang-up.
  void on_ready();
  // Says that nothing more can be sent or received. What has arrived is still passed on.
  void cut_off();

  bool wants_to_read() const { return has_source_ && may_send_ > 0; }
  // Reads as much as the peer has room for. Returns the bytes, which lie in the buffer.
  std::string_view read(std::span<char> buffer);
  // Returns the credit or the end that the peer is now due, each once. `channel` is not filled in.
  std::optional<Frame> next_report();
  // Waits for whatever can move the channel on.
  void wait(bool may_read);

  bool is_connection() const { return kind_ == Kind::connection; }
  bool has_source() const { return has_source_; }
  bool is_broken() const { return is_broken_ || unwritten_.is_broken(); }
  bool is_finished() const { return has_reported_end_ && peer_has_ended_ && unwritten_.empty(); }

 private:
  void end_sink_if_done();

  PollablePtr local_;
  Kind kind_;
  WriteQueue unwritten_;
  size_t may_send_ = kWindowBytes;
  size_t may_receive_;
  size_t passed_on_ = 0;  // The peer has had no credit for this many bytes yet.
  bool has_source_;
  bool has_sink_;
  bool peer_has_ended_ = false;
  bool has_reported_end_ = false;
  bool is_broken_ = false;
};

}  // namespace box::stream
