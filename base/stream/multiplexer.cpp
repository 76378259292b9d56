#include "base/stream/multiplexer.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <iterator>
#include <utility>

namespace box::stream {
namespace {

// Flow control keeps data far below this. A peer that asks and does not read the answers is not
// read either, once this much waits for it.
constexpr size_t kMaxUnsentBytes = 4 * kBulkBytes;

bool is_bulk(const Frame& frame) {
  return frame.type == Frame::Type::message ||
         (frame.type == Frame::Type::data && frame.channel > kStderr);
}

}  // namespace

Multiplexer::Multiplexer(PollablePtr input, PollablePtr output, Events events,
                         std::string_view preamble)
    : input_(std::move(input)),
      output_(std::move(output)),
      events_(std::move(events)),
      unsent_(output_->descriptor()) {
  input_->set_on_ready([this] { receive(); });
  output_->set_on_ready([this] { flush(); });
  unsent_.add(preamble);
  flush();
}

void Multiplexer::attach(ChannelId id, PollablePtr local, Channel::Kind kind) {
  local->set_on_ready([this, id] { on_channel_ready(id); });
  channels_.try_emplace(id, std::move(local), kind).first->second.wait(true);
}

void Multiplexer::send_message(std::string_view message) {
  queue({Frame::Type::message, kNoChannel, static_cast<uint32_t>(message.size()), message});
  flush();
}

void Multiplexer::open(std::string_view message, PollablePtr connection) {
  attach(++newest_, std::move(connection), Channel::Kind::connection);
  queue({Frame::Type::message, newest_, static_cast<uint32_t>(message.size()), message});
  flush();
}

void Multiplexer::send_notice(Notice notice) {
  queue({Frame::Type::notice, kNoChannel, static_cast<uint32_t>(notice)});
  flush();
}

bool Multiplexer::has_room_for_connection() const {
  return is_open() && channels_.size() < kMaxConnections + kStderr && newest_ < UINT32_MAX;
}

bool Multiplexer::has_more_to_send() const {
  return is_open() && (!unsent_.empty() || std::ranges::any_of(channels_, [](const auto& each) {
           return each.second.has_source();
         }));
}

size_t Multiplexer::receive() {
  if (!is_open()) return 0;
  const ssize_t count =
      ::read(input_->descriptor(), receive_buffer_.data(), receive_buffer_.size());
  if (count <= 0) {
    if (count == 0 || (errno != EAGAIN && errno != EINTR)) close("");
    return 0;
  }
  std::string_view rest(receive_buffer_.data(), count);
  const char* problem = nullptr;
  while (problem == nullptr) {
    const std::optional<Frame> frame = reader_.next(rest);
    if (!frame) break;
    problem = take(*frame);
  }
  if (reader_.has_failed()) problem = "a frame of an unknown type, or of a size past its limit";
  if (problem != nullptr) close(problem);
  forward_waiting();
  flush();
  return count;
}

// Returns what is wrong with the frame, or null.
const char* Multiplexer::take(const Frame& frame) {
  using enum Frame::Type;
  if (is_bulk(frame)) count_bulk(frame.amount);
  if (frame.type == message) return take_message(frame);
  if (frame.type == notice) {
    events_.on_notice(static_cast<Notice>(frame.amount));
    return nullptr;
  }
  if (frame.type == receipt) {
    if (frame.amount > bulk_on_the_way_) return "a receipt for more than was sent";
    bulk_on_the_way_ -= frame.amount;
    return nullptr;
  }
  if (frame.channel == kNoChannel || frame.channel > newest_) return "a frame of no channel";
  const auto channel = channels_.find(frame.channel);
  if (channel == channels_.end()) return nullptr;  // The frame has crossed our reset.
  if (frame.type == reset) {
    channel->second.take_reset();
    channels_.erase(channel);
    return nullptr;
  }
  if (frame.type == data && !channel->second.take_data(frame.payload))
    return "more data than its channel had room for";
  if (frame.type == credit && !channel->second.take_credit(frame.amount))
    return "credit for more than was sent";
  if (frame.type == end) channel->second.take_end();
  settle(channel);
  return nullptr;
}

const char* Multiplexer::take_message(const Frame& frame) {
  if (frame.channel == kNoChannel) {
    events_.on_message(frame.payload, kNoChannel);
    return nullptr;
  }
  if (frame.channel <= newest_) return "a channel that was opened twice";
  // With no room, the message arrives without its connection.
  const ChannelId opened = has_room_for_connection() ? frame.channel : kNoChannel;
  newest_ = frame.channel;
  events_.on_message(frame.payload, opened);
  if (!has_channel(frame.channel)) queue({Frame::Type::reset, frame.channel});
  return nullptr;
}

void Multiplexer::count_bulk(size_t received) {
  bulk_received_ += received;
  if (bulk_received_ < kBulkBytes / 4) return;
  queue({Frame::Type::receipt, kNoChannel, static_cast<uint32_t>(bulk_received_)});
  bulk_received_ = 0;
}

void Multiplexer::on_channel_ready(ChannelId id) {
  const auto channel = channels_.find(id);
  channel->second.on_ready();
  const bool must_wait = channel->second.is_connection() && (is_congested() || !waiting_.empty());
  if (!must_wait) {
    forward(channel);
  } else if (channel->second.wants_to_read() && std::ranges::count(waiting_, id) == 0) {
    waiting_.push_back(id);
  }
  settle(channel);
  flush();
}

// Sends one frame of what the channel's descriptor has, so that no channel keeps the others
// waiting. Returns the size of its payload.
size_t Multiplexer::forward(Position channel) {
  const std::string_view bytes =
      channel->second.read(std::span(send_buffer_).subspan(kHeaderBytes));
  if (bytes.empty()) return 0;
  const Frame frame{Frame::Type::data, channel->first, static_cast<uint32_t>(bytes.size())};
  if (is_bulk(frame)) bulk_on_the_way_ += frame.amount;
  std::ranges::copy(frame.header(), send_buffer_.begin());
  unsent_.write({send_buffer_.data(), kHeaderBytes + bytes.size()});
  return bytes.size();
}

void Multiplexer::forward_waiting() {
  while (!waiting_.empty() && !is_congested()) {
    const auto channel = channels_.find(waiting_.front());
    waiting_.pop_front();
    if (channel == channels_.end()) continue;
    forward(channel);
    settle(channel);
  }
}

// Tells the peer what has changed, and then drops the channel or has it wait.
void Multiplexer::settle(Position channel) {
  auto& [id, state] = *channel;
  if (state.is_broken()) {
    // A server often sends its reason before it resets a connection.
    while (forward(channel) > 0 && !is_congested()) {
    }
    queue({Frame::Type::reset, id});
    channels_.erase(channel);
    return;
  }
  while (std::optional<Frame> report = state.next_report()) {
    report->channel = id;
    queue(*report);
  }
  if (state.is_finished()) {
    channels_.erase(channel);
  } else {
    state.wait(std::ranges::count(waiting_, id) == 0);
  }
}

void Multiplexer::queue(const Frame& frame) {
  if (!is_open()) return;
  if (is_bulk(frame)) bulk_on_the_way_ += frame.amount;
  unsent_.add({frame.header().data(), kHeaderBytes});
  unsent_.add(frame.payload);
}

void Multiplexer::flush() {
  if (!is_open()) return;
  unsent_.flush();
  output_->wait_for(false, !unsent_.empty());
  input_->wait_for(unsent_.size() < kMaxUnsentBytes, false);
}

void Multiplexer::close(std::string_view problem) {
  was_cut_short_ = has_channel(kStdout);
  input_.reset();
  output_.reset();
  waiting_.clear();
  for (auto next = channels_.begin(); next != channels_.end();) {
    next->second.cut_off();
    settle(next++);
  }
  events_.on_closed(problem);
}

}  // namespace box::stream
