#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "proxy/gate/sockets.hpp"
#include "proxy/gate/streamed_network.hpp"
#include "tests/fuzz/support.hpp"

namespace box::fuzz {
namespace {

std::string take_all(const Fd& pipe) {
  ::fcntl(pipe.get(), F_SETFL, O_NONBLOCK);
  std::string bytes;
  std::array<char, 4096> part{};
  for (ssize_t count = 0; (count = ::read(pipe.get(), part.data(), part.size())) > 0;)
    bytes.append(part.data(), count);
  return bytes;
}

// Plays the bytes to mcp-box's side of a stream as a box's, in two parts. Returns what the server's
// stdout and the gate got.
std::string play(std::string_view input, size_t cut) {
  Loop loop;
  Pipe from_box = make_pipe();
  Pipe to_box = make_pipe();
  Pipe output = make_pipe();
  std::string seen;
  bool has_failed = false;
  const auto note = [&](const std::string& event) {
    require(!has_failed, "nothing is taken after a broken rule");
    seen += event + "\n";
  };
  const auto stream = std::make_shared<SharedStream>(
      loop, std::move(from_box.read), std::move(to_box.write), "",
      [&](stream::Notice) { note("notice"); }, [&](std::string_view) { has_failed = true; });
  stream->attach(stream::kStdout, std::move(output.write), stream::Channel::Kind::sink);
  std::vector<Fd> connections;
  proxy::StreamedNetwork network(stream, {});
  network.start({[&](const proxy::DnsQuery& query, const proxy::DnsReply& reply) {
                   note(query.name);
                   reply(query.answer(1));
                 },
                 [&](const policy::Address&, uint16_t port) { return port % 2 == 0; },
                 [&](Fd connection, const policy::Address&, uint16_t port) {
                   note(std::to_string(port));
                   proxy::reset_on_close(connection.get());
                   connections.push_back(std::move(connection));
                 },
                 [&](uint16_t port) { note(std::to_string(port)); }});
  network.dial(80, [&](const Fd&) { note("dialed"); });
  for (const std::string_view part : {input.substr(0, cut), input.substr(cut)}) {
    write_all(from_box.write.get(), part);
    stream->drain();
  }

  const std::string answers = take_all(to_box.read);
  stream::FrameReader reader;
  for (std::string_view rest = answers; reader.next(rest);) {
  }
  require(!reader.has_failed(), "the box is sent only sound frames");
  const std::string printed = take_all(output.read);
  require(printed.size() <= input.size() && answers.size() <= 2 * input.size() + 200,
          "a box causes no more traffic than it sends");
  return seen + printed;
}

}  // namespace

void run(std::string_view input) {
  std::signal(SIGPIPE, SIG_IGN);
  require(play(input, 0) == play(input, input.size() / 2), "it does not matter where a read ends");
}

}  // namespace box::fuzz
