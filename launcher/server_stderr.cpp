#include "launcher/server_stderr.hpp"

#include "base/console.hpp"
#include "base/terminal.hpp"

namespace box::launcher {
namespace {

constexpr size_t kTailBytes = 4096;

}  // namespace

ServerStderr::ServerStderr(Loop& loop, Fd fd, bool raw)
    : raw_(raw),
      reader_(loop, std::move(fd), [this](std::string_view chunk) { on_chunk(chunk); }) {}

void ServerStderr::on_chunk(std::string_view chunk) {
  if (raw_) write_stderr(chunk);
  // Whole lines where possible, so that no character or colour code is cut in two.
  unfinished_line_ += chunk;
  size_t ready = chunk.empty() ? unfinished_line_.size() : unfinished_line_.rfind('\n') + 1;
  if (unfinished_line_.size() - ready > kTailBytes) {
    ready = head(unfinished_line_, unfinished_line_.size() - 1).size();
  }
  std::string text = printable_lines(std::string_view(unfinished_line_).substr(0, ready));
  unfinished_line_.erase(0, ready);
  if (chunk.empty() && !text.empty()) text += '\n';
  if (!raw_) write_stderr(text);
  tail_ += text;
  if (tail_.size() > kTailBytes) tail_.erase(0, head(tail_, tail_.size() - kTailBytes).size());
}

std::string ServerStderr::last_words() {
  reader_.drain();
  on_chunk({});
  return tail_;
}

}  // namespace box::launcher
