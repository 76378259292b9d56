#include "proxy/conversation/replay.hpp"
#include "proxy/protocol/builders.hpp"

namespace box::proxy {
namespace {

constexpr std::chrono::seconds kReplayLimit{30};

}  // namespace

void Replay::begin(Instant time) {
  if (client_.initialize().empty()) return finish();
  requests_.send("initialize", client_.initialize());
  deadline_ = time + kReplayLimit;
}

void Replay::finish() {
  deadline_ = Instant::max();
  is_done_ = true;
  if (client_.initialized())
    context_.actions.send(Side::server, own_message({}, "notifications/initialized", "{}"));
  for (const auto& [uri, setting] : client_.settings())
    requests_.send(setting.first, setting.second);
  for (const OpenRequest* stream : client_requests_.streams()) {
    context_.actions.send(Side::server, stream->stream_line);
    ++repeated_streams_;
  }
}

void Replay::reset() {
  deadline_ = Instant::max();
  repeated_streams_ = 0;
  is_done_ = false;
}

bool Replay::expire(Instant time) {
  if (deadline_ > time) return false;
  deadline_ = time + kReplayLimit;
  return true;
}

bool Replay::take_acknowledgement() {
  if (repeated_streams_ == 0) return false;
  --repeated_streams_;
  return true;
}

}  // namespace box::proxy
