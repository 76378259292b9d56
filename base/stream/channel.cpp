#include "base/stream/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace box::stream {

Channel::Channel(PollablePtr local, Kind kind)
    : local_(std::move(local)),
      kind_(kind),
      unwritten_(local_->descriptor()),
      may_receive_(kind == Kind::source ? 0 : kWindowBytes),
      has_source_(kind != Kind::sink),
      has_sink_(kind != Kind::source) {}

bool Channel::take_data(std::string_view bytes) {
  if (peer_has_ended_ || bytes.size() > may_receive_) return false;
  may_receive_ -= bytes.size();
  passed_on_ += unwritten_.write(bytes);
  return true;
}

bool Channel::take_credit(size_t amount) {
  if (amount > kWindowBytes - may_send_) return false;
  may_send_ += amount;
  return true;
}

void Channel::take_end() {
  peer_has_ended_ = true;
  end_sink_if_done();
}

void Channel::take_reset() {
  unwritten_.flush();
  const linger at_once{1, 0};
  if (is_connection())
    ::setsockopt(local_->descriptor(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
}

void Channel::on_ready() {
  if (!has_source_ && has_sink_ && unwritten_.empty()) {
    pollfd state{.fd = local_->descriptor(), .events = POLLOUT};
    ::poll(&state, 1, 0);
    is_broken_ = (state.revents & (POLLERR | POLLHUP)) != 0;
  }
  passed_on_ += unwritten_.flush();
  end_sink_if_done();
}

void Channel::cut_off() {
  has_source_ = false;
  take_end();
}

void Channel::end_sink_if_done() {
  if (!peer_has_ended_ || !unwritten_.empty() || !std::exchange(has_sink_, false)) return;
  if (is_connection()) ::shutdown(local_->descriptor(), SHUT_WR);
}

std::string_view Channel::read(std::span<char> buffer) {
  if (!wants_to_read()) return {};
  const ssize_t count =
      ::read(local_->descriptor(), buffer.data(), std::min(buffer.size(), may_send_));
  if (count > 0) {
    may_send_ -= count;
    return {buffer.data(), static_cast<size_t>(count)};
  }
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return {};
  has_source_ = false;
  is_broken_ = is_broken_ || count < 0;
  return {};
}

std::optional<Frame> Channel::next_report() {
  // Small calls would otherwise take a second frame each.
  if (passed_on_ >= kWindowBytes / 4 && !peer_has_ended_) {
    may_receive_ += passed_on_;
    return Frame{.type = Frame::Type::credit,
                 .amount = static_cast<uint32_t>(std::exchange(passed_on_, 0))};
  }
  // A sink's end tells the peer that all of its bytes have been passed on.
  const bool has_ended = kind_ == Kind::sink ? !has_sink_ : !has_source_;
  if (!has_ended || std::exchange(has_reported_end_, true)) return std::nullopt;
  return Frame{.type = Frame::Type::end};
}

void Channel::wait(bool may_read) {
  // While there is more to read, a hang-up is no news, and would be reported without end.
  local_->wait_for(may_read && wants_to_read(), !unwritten_.empty(),
                   has_sink_ && !has_source_ ? Pollable::For::hang_up : Pollable::For::nothing);
}

}  // namespace box::stream
