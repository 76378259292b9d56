#include "proxy/gate/streamed_network.hpp"

#include "proxy/gate/loopback_pair.hpp"

namespace box::proxy {

void StreamedNetwork::start(Events events) {
  set_events(std::move(events));
  stream_->set_on_message(std::bind_front(&StreamedNetwork::take_frame, this));
}

void StreamedNetwork::take_frame(std::string_view bytes, stream::ChannelId opened) {
  using Kind = BoxMessage::Kind;
  const auto message = BoxMessage::take_from(bytes);
  if (!message) return;
  if (message->kind == Kind::query) {
    const BoxMessage answer{
        .kind = Kind::answer, .port = message->port, .address = message->address};
    return take_query(bytes, [this, answer](const std::string& datagram) {
      stream_->send_message(answer.followed_by(datagram));
    });
  }
  const bool carries_connection =
      message->kind == Kind::connection || message->kind == Kind::dialed;
  auto [ours, gates] =
      carries_connection && opened != stream::kNoChannel ? loopback_pair() : LoopbackPair();
  if (ours) stream_->attach(opened, std::move(ours), stream::Channel::Kind::connection);
  take_message(*message, std::move(gates));
}

}  // namespace box::proxy
