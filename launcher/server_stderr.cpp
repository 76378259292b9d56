#include "launcher/server_stderr.hpp"

#include "base/console.hpp"
#include "base/terminal.hpp"

namespace box::launcher {
namespace {

constexpr size_t kTailBytes = 4096;
constexpr size_t kRawBacklogBytes = size_t{512} << 10;

}  // namespace

ServerStderr::ServerStderr(Loop& loop, Fd fd, const Masker& masker, bool raw, std::string label)
    : raw_(raw),
      label_(std::move(label)),
      masking_(masker),
      reader_(loop, std::move(fd), [this](std::string_view chunk) { on_chunk(chunk); }),
      resume_(loop, [this] { keep_pace(); }) {}

void ServerStderr::keep_pace() {
  const bool behind = stderr_backlog() > kRawBacklogBytes;
  reader_.pause(behind);
  if (behind) resume_.start(Milliseconds(10));
}

void ServerStderr::on_chunk(std::string_view chunk) {
  const std::string masked = masking_.pass(chunk);
  if (raw_) {
    write_stderr(masked);
    keep_pace();
  }
  // Whole lines where possible, so that no character or colour code is cut in two.
  unfinished_line_ += masked;
  size_t ready = chunk.empty() ? unfinished_line_.size() : unfinished_line_.rfind('\n') + 1;
  if (unfinished_line_.size() - ready > kTailBytes) {
    ready = head(unfinished_line_, unfinished_line_.size() - 1).size();
  }
  std::string text = printable_lines(std::string_view(unfinished_line_).substr(0, ready));
  unfinished_line_.erase(0, ready);
  if (chunk.empty() && !text.empty()) text += '\n';
  if (!raw_ && !text.empty()) {
    const std::string_view lines(text.data(), text.size() - 1);
    write_stderr(label_ + replace_all(lines, "\n", "\n" + label_) + text.back());
  }
  tail_ += text;
  if (tail_.size() > kTailBytes) tail_.erase(0, head(tail_, tail_.size() - kTailBytes).size());
}

std::string ServerStderr::last_words() {
  reader_.drain();
  on_chunk({});
  return tail_;
}

}  // namespace box::launcher
