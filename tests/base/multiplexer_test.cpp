#include "base/stream/multiplexer.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <random>
#include <set>

#include "proxy/gate/loopback_pair.hpp"
#include "proxy/gate/sockets.hpp"
#include "tests/support.hpp"

namespace box::stream {
namespace {

using Type = Frame::Type;

Fd without_blocking(Fd fd) {
  ::fcntl(fd.get(), F_SETFL, O_NONBLOCK);
  return fd;
}

std::string wire_of(const Frame& frame) {
  return std::string(frame.header().data(), kHeaderBytes).append(frame.payload);
}

// Reads what has come, waiting a moment if nothing has. `error` gets errno, or -1 for the end.
std::string read_some(const Fd& fd, int* error = nullptr, int patience = 0) {
  pollfd state{.fd = fd.get(), .events = POLLIN};
  ::poll(&state, 1, patience);
  std::string bytes(size_t{1} << 16U, '\0');
  const ssize_t count = ::read(fd.get(), bytes.data(), bytes.size());
  if (error != nullptr && count <= 0 && (count == 0 || errno != EAGAIN))
    *error = count == 0 ? -1 : errno;
  bytes.resize(std::max<ssize_t>(count, 0));
  return bytes;
}

size_t write_some(const Fd& fd, std::string_view bytes) {
  return std::max<ssize_t>(::write(fd.get(), bytes.data(), bytes.size()), 0);
}

// One side of a stream, which runs only when it is told to.
class Side {
 public:
  Side(Fd input, Fd output)
      : multiplexer(own(std::move(input)), own(std::move(output)),
                    {[this](std::string_view, ChannelId opened) { take_message(opened); },
                     [](Notice) {}, [this](std::string_view rule) { problem = rule; }}) {
    std::signal(SIGPIPE, SIG_IGN);
  }

  // These return the application's end.
  Fd add_pipe(ChannelId id, Channel::Kind kind) {
    Pipe pipe = make_pipe();
    if (kind == Channel::Kind::sink) std::swap(pipe.read, pipe.write);
    multiplexer.attach(id, own(std::move(pipe.read)), kind);
    return without_blocking(std::move(pipe.write));
  }
  Fd connect() {
    auto [ours, theirs] = proxy::loopback_pair();
    multiplexer.open("connection", own(std::move(ours)));
    return std::move(theirs);
  }

  // Returns true if a descriptor was ready.
  bool turn() {
    bool has_worked = false;
    for (Member* member : std::set(members_))
      has_worked = (members_.contains(member) && member->run()) || has_worked;
    return has_worked;
  }

 private:
  class Member final : public Pollable {
   public:
    Member(std::set<Member*>& all, Fd fd) : all_(all), fd_(without_blocking(std::move(fd))) {
      all_.insert(this);
    }
    ~Member() override { all_.erase(this); }
    int descriptor() const override { return fd_.get(); }
    void wait(For event) override { event_ = event; }

    bool run() {
      pollfd state{.fd = fd_.get(), .events = POLLIN | POLLOUT};
      ::poll(&state, 1, 0);
      const int wanted = POLLERR | POLLHUP |
                         (event_ == For::reading || event_ == For::either ? POLLIN : 0) |
                         (event_ == For::writing || event_ == For::either ? POLLOUT : 0);
      if (event_ == For::nothing || (state.revents & wanted) == 0) return false;
      report_ready();
      return true;
    }

   private:
    std::set<Member*>& all_;
    Fd fd_;
    For event_ = For::nothing;
  };

  PollablePtr own(Fd fd) { return std::make_unique<Member>(members_, std::move(fd)); }
  void take_message(ChannelId opened) {
    if (opened == kNoChannel || !accepts) return;
    auto [ours, theirs] = proxy::loopback_pair();
    multiplexer.attach(opened, own(std::move(ours)), Channel::Kind::connection);
    accepted.push_back(std::move(theirs));
  }

  std::set<Member*> members_;

 public:
  Multiplexer multiplexer;
  bool accepts = true;
  std::vector<Fd> accepted;
  std::optional<std::string> problem;
};

struct BothSides {
  // A kernel may take a moment to pass bytes over its loopback.
  void settle() {
    for (int quiet = 0; quiet < 3; ::usleep(500)) {
      const bool has_worked = box.turn();
      quiet = host.turn() || has_worked ? 0 : quiet + 1;
    }
  }

  Pipe down = make_pipe();
  Pipe up = make_pipe();
  Side host{std::move(up.read), std::move(down.write)};
  Side box{std::move(down.read), std::move(up.write)};
};

// Gives a host these bytes as the box's, and returns the rule that they break.
std::optional<std::string> problem_with(std::string_view bytes) {
  Pipe up = make_pipe();
  Pipe down = make_pipe();
  Side host(std::move(up.read), std::move(down.write));
  const Fd input = host.add_pipe(kStdin, Channel::Kind::source);
  const Fd output = host.add_pipe(kStdout, Channel::Kind::sink);
  const Fd to_host = without_blocking(std::move(up.write));
  while (!bytes.empty() && !host.problem) {
    bytes.remove_prefix(write_some(to_host, bytes));
    while (host.turn()) {
    }
  }
  return host.problem;
}

TEST_CASE("frames read the same wherever the stream is cut") {
  const std::string wire = wire_of({Type::data, 0x01020304, 3, "abc"}) +
                           wire_of({Type::message, 0, 0}) + wire_of({Type::message, 9, 2, "hi"}) +
                           wire_of({Type::credit, kStdin, 0x050607});
  for (size_t cut = 0; cut <= wire.size(); ++cut) {
    FrameReader reader;
    std::string data;
    std::string rest;
    for (const std::string& part : {wire.substr(0, cut), wire.substr(cut)}) {
      std::string_view input = part;
      while (const auto frame = reader.next(input)) {
        if (frame->type == Type::data && frame->channel == 0x01020304) data += frame->payload;
        if (frame->type != Type::data) rest += wire_of(*frame);
      }
    }
    CHECK(data == "abc");
    CHECK(rest == wire.substr(kHeaderBytes + 3));
  }
}

TEST_CASE("a frame that breaks a rule closes the stream, and the rule is named") {
  const std::string full =
      wire_of({Type::data, kStdout, kMaxDataBytes, std::string(kMaxDataBytes, 'x')});
  const std::string open = wire_of({Type::message, 4, 0});
  const std::pair<std::string, const char*> cases[] = {
      {"Usage: docker", "unknown type"},
      {wire_of({Type::data, kStdout, kMaxDataBytes + 1}), "past its limit"},
      {wire_of({Type::message, 0, kMaxMessageBytes + 1}), "past its limit"},
      {wire_of({Type::notice, 0, 9}), "unknown type"},
      {wire_of({Type::data, 4, 1, "x"}), "no channel"},
      {wire_of({Type::end, kNoChannel}), "no channel"},
      {wire_of({Type::data, kStdin, 1, "x"}), "more data than"},
      {open + wire_of({Type::end, 4}) + wire_of({Type::data, 4, 1, "x"}), "more data than"},
      {full + full + full + full + full, "more data than"},
      {wire_of({Type::credit, kStdin, 1}), "credit for more"},
      {wire_of({Type::receipt, 0, 1}), "receipt for more"},
      {wire_of({Type::message, kStderr, 0}), "opened twice"},
      {open + open, "opened twice"}};
  for (const auto& [bytes, rule] : cases)
    CHECK_CONTAINS(problem_with(bytes).value_or("none"), rule);
  CHECK(!problem_with(full + full + open + wire_of({Type::reset, 4}) + wire_of({Type::end, 4})));
}

TEST_CASE("every connection's bytes arrive whole and in order, at any pace") {
  for (unsigned seed = 0; seed < 4; ++seed) {
    CAPTURE(seed);
    std::mt19937 chance(seed);
    BothSides sides;
    std::vector<Fd> opened(6);
    for (Fd& socket : opened) socket = sides.box.connect();
    sides.settle();
    REQUIRE(sides.host.accepted.size() == opened.size());
    struct Flow {
      const Fd* from;
      const Fd* to;
      std::string wanted;
      size_t written = 0;
      std::string arrived;
      int ending = 0;
    };
    std::vector<Flow> flows;
    for (size_t at = 0; at < opened.size(); ++at) {
      flows.push_back({&opened[at], &sides.host.accepted[at], random_hex(1 + chance() % 400'000)});
      flows.push_back({&sides.host.accepted[at], &opened[at], random_hex(1 + chance() % 400'000)});
    }
    while (std::ranges::count(flows, 0, &Flow::ending) > 0 && !sides.host.problem &&
           !sides.box.problem) {
      Flow& flow = flows[chance() % flows.size()];
      const auto part = std::string_view(flow.wanted).substr(flow.written, 1 + chance() % 200'000);
      flow.written += write_some(*flow.from, part);
      if (part.empty()) ::shutdown(flow.from->get(), SHUT_WR);
      if (chance() % 2 == 0) flow.arrived += read_some(*flow.to, &flow.ending);
      (chance() % 2 == 0 ? sides.host : sides.box).turn();
    }
    for (const Flow& flow : flows) CHECK((flow.ending == -1 && flow.arrived == flow.wanted));
    sides.settle();
    for (ChannelId id = kStderr + 1; id <= kStderr + opened.size(); ++id)
      CHECK(!(sides.host.multiplexer.has_channel(id) || sides.box.multiplexer.has_channel(id)));
  }
}

TEST_CASE("downloads that nobody reads stop at their windows, and a call still gets through") {
  BothSides sides;
  const Fd call = sides.host.add_pipe(kStdin, Channel::Kind::source);
  const Fd server = sides.box.add_pipe(kStdin, Channel::Kind::sink);
  std::vector<Fd> unread(8);
  for (Fd& socket : unread) socket = sides.box.connect();
  const Fd wanted = sides.box.connect();
  sides.settle();
  const std::string block(size_t{1} << 20U, 'x');
  size_t total = 0;
  for (size_t taken = 1; taken > 0; total += taken, sides.settle()) {
    taken = 0;
    for (size_t at = 0; at < unread.size(); ++at)
      taken += write_some(sides.host.accepted[at], block);
    REQUIRE(total < size_t{1} << 30U);
  }
  write_some(call, "call");
  write_some(sides.host.accepted.back(), "page");
  sides.settle();
  CHECK(read_some(server) == "call");
  CHECK(read_some(wanted, nullptr, 1000) == "page");
}

TEST_CASE("a call waits behind a bounded amount, however many downloads there are") {
  BothSides sides;
  std::vector<Fd> downloads(24);
  for (Fd& socket : downloads) socket = sides.box.connect();
  sides.settle();
  const std::string block(kWindowBytes, 'x');
  for (const Fd& source : sides.host.accepted) write_some(source, block);
  while (sides.host.turn()) {
  }
  const Fd call = sides.host.add_pipe(kStdin, Channel::Kind::source);
  const Fd server = sides.box.add_pipe(kStdin, Channel::Kind::sink);
  write_some(call, "call");
  size_t ahead = 0;
  for (int turns = 0; read_some(server).empty(); ++turns) {
    REQUIRE(turns < 10'000);
    sides.host.turn();
    ahead += sides.box.multiplexer.receive();
  }
  CHECK(ahead < kBulkBytes + 3 * kMaxDataBytes);
}

TEST_CASE("a reset stays a reset, and a connection that is not accepted gets one") {
  BothSides sides;
  const Fd first = sides.box.connect();
  sides.settle();
  sides.host.accepts = false;
  const Fd second = sides.box.connect();
  proxy::reset_connection(std::move(sides.host.accepted.at(0)));
  sides.settle();
  for (const Fd* socket : {&first, &second}) {
    int ending = 0;
    read_some(*socket, &ending, 1000);
    CHECK(ending == ECONNRESET);
  }
}

TEST_CASE("a pipe's channel lasts until the other side has passed on all of its bytes") {
  BothSides sides;
  Fd server = sides.box.add_pipe(kStdout, Channel::Kind::source);
  const Fd client = sides.host.add_pipe(kStdout, Channel::Kind::sink);
  const std::string block(kWindowBytes / 2, 'x');
  for (std::string_view rest = block; !rest.empty(); sides.settle())
    rest.remove_prefix(write_some(server, rest));
  server.close();
  sides.settle();
  CHECK(sides.box.multiplexer.has_channel(kStdout));
  std::string arrived;
  for (int ending = 0; ending == 0; sides.settle()) arrived += read_some(client, &ending);
  CHECK(arrived == block);
  CHECK(!sides.box.multiplexer.has_channel(kStdout));
}

TEST_CASE("a stream was cut short if it ends before the server's stdout") {
  for (const bool has_ended : {false, true}) {
    Pipe up = make_pipe();
    Pipe down = make_pipe();
    Side host(std::move(up.read), std::move(down.write));
    const Fd output = host.add_pipe(kStdout, Channel::Kind::sink);
    if (has_ended) write_some(up.write, wire_of({Type::end, kStdout}));
    up.write.close();
    while (host.turn()) {
    }
    REQUIRE(!host.multiplexer.is_open());
    CHECK(host.multiplexer.was_cut_short() != has_ended);
  }
}

}  // namespace
}  // namespace box::stream
