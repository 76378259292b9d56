#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "base/stream/channel.hpp"

namespace box::stream {

// This is more than the gate's connections, a published port's visitors and DNS streams together.
inline constexpr size_t kMaxConnections = 1536;
// All connections and messages together may have this much on the way. The server's stdio is not
// counted, so a call waits behind no more than this, however many downloads there are.
inline constexpr size_t kBulkBytes = size_t{1} << 20U;

// Carries many pipes and connections over one stream. Each side of the stream has one of these, and
// does not trust the other: a frame that breaks a rule closes the stream.
class Multiplexer {
 public:
  // These are called at once, and must not destroy the multiplexer.
  struct Events {
    // If the message opens a channel, this must attach() it, or else the channel is reset.
    std::function<void(std::string_view message, ChannelId opened)> on_message;
    std::function<void(Notice)> on_notice;
    // `problem` names the rule that the peer broke. It is empty if the stream just ended.
    std::function<void(std::string_view problem)> on_closed;
  };

  // `preamble` is sent as it is, before any frame.
  Multiplexer(PollablePtr input, PollablePtr output, Events events, std::string_view preamble = {});
  Multiplexer(const Multiplexer&) = delete;
  Multiplexer& operator=(const Multiplexer&) = delete;

  // Gives a stdio channel, or one that the peer has just opened, its descriptor.
  void attach(ChannelId id, PollablePtr local, Channel::Kind kind);
  void send_message(std::string_view message);
  // Sends a message that opens a channel for the connection. There must be room for one.
  void open(std::string_view message, PollablePtr connection);
  void send_notice(Notice notice);
  // Reads once from the stream, and returns how many bytes came.
  size_t receive();

  bool is_open() const { return input_ != nullptr; }
  // Returns true if the stream has closed before all of the server's stdout was passed on.
  bool was_cut_short() const { return was_cut_short_; }
  bool has_room_for_connection() const;
  // Returns true while whoever makes messages should wait.
  bool is_congested() const { return bulk_on_the_way_ >= kBulkBytes; }
  bool has_channel(ChannelId id) const { return channels_.contains(id); }
  // Returns true if a frame waits to be written, or a descriptor has not been read to its end.
  bool has_more_to_send() const;

 private:
  using Position = std::map<ChannelId, Channel>::iterator;

  const char* take(const Frame& frame);
  const char* take_message(const Frame& frame);
  void count_bulk(size_t received);
  void on_channel_ready(ChannelId id);
  size_t forward(Position channel);
  void forward_waiting();
  void settle(Position channel);
  void queue(const Frame& frame);
  void flush();
  void close(std::string_view problem);

  PollablePtr input_;  // This is null once the stream has closed.
  PollablePtr output_;
  Events events_;
  FrameReader reader_;
  WriteQueue unsent_;
  std::map<ChannelId, Channel> channels_;
  ChannelId newest_ = kStderr;
  std::deque<ChannelId> waiting_;  // These connections take turns as the congestion eases.
  size_t bulk_on_the_way_ = 0;
  size_t bulk_received_ = 0;  // The peer has had no receipt for this many bytes yet.
  bool was_cut_short_ = false;
  std::vector<char> receive_buffer_ = std::vector<char>(kHeaderBytes + kMaxDataBytes);
  std::vector<char> send_buffer_ = std::vector<char>(kHeaderBytes + kMaxDataBytes);
};

}  // namespace box::stream
