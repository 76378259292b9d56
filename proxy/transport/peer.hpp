#pragma once

#include <functional>
#include <optional>

#include "base/loop/input.hpp"
#include "base/loop/output.hpp"
#include "proxy/protocol/framer.hpp"
#include "proxy/transport/client_port.hpp"

namespace box::proxy {

// Reads and writes lines on a client's or a server's two pipes.
class Peer final : public ClientPort {
 public:
  // This comes after each read, and with no frames when the output has drained or broken.
  using OnTurn = std::function<void(const NextFrame&, Instant)>;

  Peer(Loop& loop, Fd input, Fd output, size_t max_message, OnTurn on_turn);

  void send(std::string_view line, bool own, const Message* parsed = nullptr) override;
  void end_turn(bool pause) override;
  // Writes as much as the peer can take now.
  void flush();
  // Closes the output once all is written.
  void close_output();
  // Reads what is in the pipe now, such as the last lines of a peer that is gone.
  void drain();

  // Ignores all further input, and frees what was read of it.
  void stop_reading();

  bool congested() const override { return output_ && output_->congested(); }
  size_t unsent() const { return output_ ? output_->queued() : 0; }
  size_t unfinished_bytes() const { return framer_.unfinished_bytes(); }
  bool all_sent() const { return !output_ || output_->empty(); }
  bool input_ended() const override { return input_.ended(); }
  // Returns true if the peer has closed the pipe that it reads from.
  bool stopped_reading() const { return output_ && output_->broken(); }

 private:
  size_t read_once();

  OnTurn on_turn_;
  Framer framer_;
  Input input_;
  std::optional<Output> output_;
  size_t own_bytes_waiting_ = 0;
  bool closing_ = false;
  bool line_is_open_ = false;  // An exception cut the last line short.
};

}  // namespace box::proxy
