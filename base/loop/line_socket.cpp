#include "base/loop/line_socket.hpp"
#include <utility>

namespace box {

LineSocket::LineSocket(Loop& loop, Fd socket, Events events)
    : loop_(loop),
      events_(std::move(events)),
      output_(loop, Fd::duplicate(socket.get()),
              [this] {
                if (output_.empty()) loop_.post(lifetime_, events_.on_sent);
              }),
      input_(loop, std::move(socket), [this](std::string_view chunk) { take(chunk); }) {}

void LineSocket::send(const std::string& line) {
  output_.write(line + "\n");
  output_.flush();
}

void LineSocket::take(std::string_view chunk) {
  if (chunk.empty()) loop_.post(lifetime_, events_.on_end);
  for (size_t end = 0; (end = chunk.find('\n')) != std::string_view::npos;) {
    unfinished_ += chunk.substr(0, end);
    loop_.post(lifetime_, std::bind_front(events_.on_line, std::exchange(unfinished_, {})));
    chunk.remove_prefix(end + 1);
  }
  unfinished_ += chunk;
}

}  // namespace box
