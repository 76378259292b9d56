#pragma once

#include <memory>

#include "base/loop/shared_stream.hpp"
#include "proxy/gate/init_network.hpp"

namespace box::proxy {

// A box's network as messages and channels of the stream that it shares with the server's stdio.
// The gate gets each connection as one end of a TCP connection on our own loopback, which unlike a
// socket pair can tell a reset from an end.
class StreamedNetwork final : public InitNetwork {
 public:
  StreamedNetwork(std::shared_ptr<SharedStream> stream, const std::vector<uint16_t>& ports)
      : InitNetwork(ports), stream_(std::move(stream)) {}
  StreamedNetwork(const StreamedNetwork&) = delete;
  StreamedNetwork& operator=(const StreamedNetwork&) = delete;
  ~StreamedNetwork() override { stream_->set_on_message(nullptr); }

  void start(Events events) override;

 private:
  void send(const BoxMessage& message) override { stream_->send_message(message.followed_by("")); }
  void take_frame(std::string_view bytes, stream::ChannelId opened);

  std::shared_ptr<SharedStream> stream_;
};

}  // namespace box::proxy
