#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <deque>
#include <utility>

#include "base/stream/multiplexer.hpp"
#include "launcher/init/endpoint.hpp"
#include "launcher/init/host_link.hpp"
#include "launcher/init/poll_set.hpp"
#include "launcher/init/system.hpp"

namespace box::init {
namespace {

using Kind = BoxMessage::Kind;

// A pipe that holds a whole window takes fewer turns. Where it can't, the usual size does too.
Descriptor widened(int pipe) {
  fcntl(pipe, F_SETPIPE_SZ, static_cast<int>(stream::kWindowBytes));
  return Descriptor(pipe);
}

// Moves the stream off a standard descriptor, whose number nothing else may then take.
Descriptor take_standard(int number) {
  const int moved = fcntl(number, F_DUPFD_CLOEXEC, kStreams);
  if (moved < 0 || dup2(STDERR_FILENO, number) < 0) die("take the engine's stream");
  return widened(moved);
}

// Relays the server's stdio, look-ups and connections over the init's own stdin and stdout.
class SharedLink final : public HostLink {
 public:
  explicit SharedLink(Orders orders)
      : orders_(std::move(orders)),
        multiplexer_(polled_.add(take_standard(STDIN_FILENO)),
                     polled_.add(take_standard(STDOUT_FILENO)),
                     {.on_message = [this](auto bytes, auto) { take_message(bytes); },
                      .on_notice = [this](stream::Notice) { wants_end_ = true; },
                      .on_closed = [this](std::string_view) { wants_end_ = true; }}) {
    if (Descriptor socket = name_server_socket(orders_)) {
      dns_ = polled_.add(std::move(socket));
      dns_->set_on_ready([this] { pass_query(); });
    }
    multiplexer_.send_notice(stream::Notice::started);
    send(hello(), {});
  }

  const Orders& orders() const override { return orders_; }

  Streams take_streams() override {
    Streams streams;
    for (int at = 0; at < kStreams; ++at) {
      std::array<int, 2> ends{};
      if (pipe2(ends.data(), O_CLOEXEC) != 0) die("make the server's stdio");
      const bool is_input = at == STDIN_FILENO;
      streams[at] = Descriptor(ends[is_input ? 0 : 1]);
      multiplexer_.attach(stream::kStdin + at, polled_.add(widened(ends[is_input ? 1 : 0])),
                          is_input ? stream::Channel::Kind::sink : stream::Channel::Kind::source);
    }
    return streams;
  }

  void send(const BoxMessage& message, Descriptor carried) override {
    if (carried && multiplexer_.has_room_for_connection()) {
      const int on = 1;
      setsockopt(carried.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      return multiplexer_.open(message.followed_by(""), polled_.add(std::move(carried)));
    }
    const linger at_once{1, 0};
    if (carried) setsockopt(carried.get(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
    multiplexer_.send_message(message.followed_by(""));
  }

  std::optional<BoxMessage> receive() override {
    if (received_.empty()) return std::nullopt;
    const BoxMessage message = received_.front();
    received_.pop_front();
    return message;
  }

  bool reaches_gate() const override { return multiplexer_.is_open(); }
  bool is_behind() const override { return multiplexer_.is_congested(); }

  void add_wanted_events(std::vector<pollfd>& watched) override {
    if (dns_) dns_->wait_for(reaches_gate() && !is_behind(), false);
    polled_.add_wanted_events(watched);
  }

  bool work(std::span<const pollfd> events) override {
    polled_.dispatch(events);
    return !received_.empty() || !reaches_gate();
  }

  bool wants_end() const override { return wants_end_; }
  void report_server_killed() override { multiplexer_.send_notice(stream::Notice::server_killed); }
  bool holds_output() const override {
    return multiplexer_.has_channel(stream::kStdout) || multiplexer_.has_channel(stream::kStderr);
  }
  bool holds_traffic() const override { return multiplexer_.has_more_to_send(); }

 private:
  void take_message(std::string_view bytes) {
    const auto message = BoxMessage::take_from(bytes);
    if (!message) return;
    if (message->kind != Kind::answer) return received_.push_back(*message);
    if (dns_) Endpoint{message->address, message->port}.send_datagram(dns_->descriptor(), bytes);
  }

  void pass_query() {
    std::array<char, proxy::kMaxQueryBytes> packet{};
    sockaddr_in from{};
    socklen_t size = sizeof from;
    const ssize_t count = recvfrom(dns_->descriptor(), packet.data(), packet.size(), 0,
                                   reinterpret_cast<sockaddr*>(&from), &size);
    const auto asker = count > 0 ? Endpoint::from(&from, size) : std::nullopt;
    if (!asker) return;
    const BoxMessage query{.kind = Kind::query, .port = asker->port, .address = asker->address};
    multiplexer_.send_message(query.followed_by({packet.data(), static_cast<size_t>(count)}));
  }

  Orders orders_;
  PollSet polled_;
  stream::Multiplexer multiplexer_;
  stream::PollablePtr dns_;
  std::deque<BoxMessage> received_;
  bool wants_end_ = false;
};

}  // namespace

std::unique_ptr<HostLink> open_shared_link() {
  Header header{};
  read_orders(STDIN_FILENO, &header, sizeof header);
  return std::make_unique<SharedLink>(Orders(STDIN_FILENO, header));
}

}  // namespace box::init
