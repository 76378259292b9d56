#include "proxy/transport/peer.hpp"

#include <utility>

namespace box::proxy {
namespace {

constexpr size_t kMaxOwnBytesWaiting = size_t{1} << 20;

}  // namespace

Peer::Peer(Loop& loop, Fd input, Fd output, size_t max_message, OnTurn on_turn)
    : on_turn_(std::move(on_turn)),
      framer_(max_message),
      input_(loop, std::move(input), [this] { read_once(); }) {
  output_.emplace(loop, std::move(output), [this] { on_turn_(no_frames, now()); });
}

size_t Peer::read_once() {
  if (input_.ended()) return 0;
  const size_t count = input_.read(framer_.space());
  framer_.filled(count);
  if (input_.ended()) framer_.finish();
  on_turn_([this] { return framer_.next(); }, now());
  framer_.release();
  return count;
}

void Peer::drain() {
  drain_pipe([this] { return read_once(); });
}

void Peer::send(std::string_view line, bool own, const Message* /*parsed*/) {
  if (!output_) return;
  if (own) own_bytes_waiting_ += line.size();
  if (std::exchange(line_is_open_, true)) output_->write("\n");
  // In valid JSON a carriage return is white space, but some servers end a line at it.
  for (size_t at = 0; (at = line.find('\r')) != std::string_view::npos;) {
    output_->write(line.substr(0, at));
    output_->write(" ");
    line.remove_prefix(at + 1);
  }
  output_->write(line);
  output_->write("\n");
  line_is_open_ = false;
}

void Peer::flush() {
  if (!output_) return;
  output_->flush();
  if (!output_->congested()) own_bytes_waiting_ = 0;
  if (closing_ && output_->empty()) output_.reset();
}

void Peer::stop_reading() {
  input_.end();
  framer_ = Framer(0);
}

void Peer::close_output() {
  closing_ = true;
  flush();
}

void Peer::end_turn(bool pause) {
  flush();
  // One that goes on asking without reading our answers must wait. Congestion alone must not stop
  // us reading: the peer may be in the middle of a write, and read only after it.
  input_.pause(pause || own_bytes_waiting_ > kMaxOwnBytesWaiting);
}

}  // namespace box::proxy
