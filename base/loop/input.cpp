#include "base/loop/input.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>

namespace box {

Input::Input(Loop& loop, Fd fd, Callback on_readable)
    : fd_(std::move(fd)), watch_(loop, fd_.get(), std::move(on_readable)) {
  pause(false);
}

size_t Input::read(std::span<char> buffer) {
  if (ended_) return 0;
  const ssize_t count = ::read(fd_.get(), buffer.data(), buffer.size());
  if (count > 0) return count;
  if (count == 0 || (errno != EAGAIN && errno != EINTR)) end();
  return 0;
}

void Input::end() {
  ended_ = true;
  pause(true);
}

void Input::pause(bool paused) {
  using enum FdWatch::For;
  watch_.wait(ended_ ? nothing : paused ? end_of_writer : reading);
}

ChunkReader::ChunkReader(Loop& loop, Fd fd, std::function<void(std::string_view)> on_chunk)
    : on_chunk_(std::move(on_chunk)), input_(loop, std::move(fd), [this] { read_once(); }) {}

size_t ChunkReader::read_once() {
  if (input_.ended()) return 0;
  std::array<char, 65536> buffer;  // NOLINT(*-member-init): only what is read is used.
  const size_t count = input_.read(buffer);
  if (count > 0 || input_.ended()) on_chunk_({buffer.data(), count});
  return count;
}

void ChunkReader::drain() {
  drain_pipe([this] { return read_once(); });
}

void drain_pipe(const std::function<size_t()>& read_once) {
  constexpr size_t kMaxPipeBytes = size_t{1} << 20;
  for (size_t total = 0, count = 1; count > 0 && total <= kMaxPipeBytes; total += count)
    count = read_once();
}

}  // namespace box
