#pragma once

#include <functional>
#include <optional>

#include "base/input.hpp"
#include "base/output.hpp"
#include "proxy/framer.hpp"

namespace box::proxy {

// A client's or server's two pipes, as lines.
class Peer {
 public:
  using OnFrame = std::function<void(const Frame&, Instant)>;

  // `on_turn` follows the frames of each read, while their bytes are still there, and any change.
  Peer(Loop& loop, Fd input, Fd output, size_t max_message, OnFrame on_frame, Callback on_turn);

  // `own` marks a message that we made, in answer to one of this peer's.
  void send(std::string_view line, bool own);
  void flush();
  // Closes the output once all is written.
  void close_output();
  // Takes what a peer that is gone has left.
  void drain();
  void pause(bool paused) { input_.pause(paused); }

  bool congested() const { return output_ && output_->congested(); }
  // It goes on asking without reading our answers. Congestion alone must not stop us reading: the
  // peer may be in the middle of a write, and read only after it.
  bool ignores_answers() const;
  bool all_sent() const { return !output_ || output_->empty(); }
  bool input_ended() const { return input_.ended(); }
  bool stopped_reading() const { return output_ && output_->broken(); }

 private:
  size_t read_once();

  OnFrame on_frame_;
  Callback on_turn_;
  Framer framer_;
  Input input_;
  std::optional<Output> output_;
  size_t own_bytes_waiting_ = 0;
  bool closing_ = false;
};

}  // namespace box::proxy
