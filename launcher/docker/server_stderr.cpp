#include "launcher/docker/server_stderr.hpp"

#include "base/os/console.hpp"
#include "base/text/terminal.hpp"

#include <algorithm>

namespace box::launcher {
namespace {

// An error's message may be followed by a long dump of its object.
constexpr size_t kTailBytes = size_t{64} << 10;
constexpr size_t kLongestWholeLine = 4096;
constexpr size_t kLongestColourCode = 64;
constexpr size_t kRawBacklogBytes = size_t{512} << 10;

}  // namespace

ServerStderr::ServerStderr(Loop& loop, Fd fd, const Masker& masker, bool raw, std::string label,
                           std::string_view unwanted)
    : raw_(raw),
      label_(std::move(label)),
      unwanted_(unwanted),
      raw_masking_(masker),
      masking_(masker),
      reader_(loop, std::move(fd), [this](std::string_view chunk) { on_chunk(chunk); }),
      resume_(loop, [this] { keep_pace(); }) {}

void ServerStderr::keep_pace() {
  const bool behind = stderr_backlog() > kRawBacklogBytes;
  reader_.pause(behind);
  if (behind) resume_.start(Milliseconds(10));
}

void ServerStderr::on_chunk(std::string_view chunk) {
  if (raw_) {
    write_stderr(raw_masking_.pass(chunk));
    keep_pace();
  }
  // Whole lines are cleaned where possible, so that no character or colour code is cut in two.
  unfinished_line_ += chunk;
  if (const size_t at = unwanted_.empty() ? std::string::npos : unfinished_line_.find(unwanted_);
      at != std::string::npos && unfinished_line_.find('\n', at) != std::string::npos)
    unfinished_line_.erase(at, unfinished_line_.find('\n', at) + 1 - at);
  size_t ready = chunk.empty() ? unfinished_line_.size() : unfinished_line_.rfind('\n') + 1;
  if (unfinished_line_.size() - ready > kLongestWholeLine) {
    ready = std::min(head(unfinished_line_, unfinished_line_.size() - 1).size(),
                     unfinished_line_.find('\x1b', unfinished_line_.size() - kLongestColourCode));
  }
  // Masking comes second, since dropping a colour code can join the halves of a secret.
  const std::string cleaned = printable_lines(std::string_view(unfinished_line_).substr(0, ready));
  unfinished_line_.erase(0, ready);
  std::string text = cleaned.empty() ? "" : masking_.pass(cleaned);
  if (chunk.empty()) text += masking_.pass({});
  if (chunk.empty() && !text.empty() && !text.ends_with('\n')) text += '\n';
  if (text.empty()) return;
  if (!raw_) {
    const std::string_view lines(text.data(), text.size() - 1);
    write_stderr((at_line_start_ ? label_ : "") + replace_all(lines, "\n", "\n" + label_) +
                 text.back());
  }
  if (listener_) listener_(text);
  at_line_start_ = text.ends_with('\n');
  tail_ += text;
  if (tail_.size() > 2 * kTailBytes) tail_.erase(0, head(tail_, tail_.size() - kTailBytes).size());
}

std::string ServerStderr::last_words() {
  reader_.drain();
  on_chunk({});
  return tail_;
}

}  // namespace box::launcher
