#include "base/os/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <condition_variable>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/os/fd.hpp"
#include "base/text/terminal.hpp"

namespace box {
namespace {

constexpr size_t kMaxQueuedBytes = size_t{2} << 20;
constexpr size_t kStepBytes = 16384;
constexpr std::chrono::milliseconds kPatience{250};

// Passes bytes from any thread to the one that writes them to stderr.
class StderrQueue {
 public:
  void push(std::string_view bytes) {
    const std::scoped_lock lock(mutex_);
    if (dropped_ > 0 || queued_.size() + bytes.size() > kMaxQueuedBytes) {
      dropped_ += bytes.size();
    } else {
      queued_ += bytes;
    }
    changed_.notify_all();
  }

  void write_until_closed() {
    for (std::string batch = take(); !batch.empty(); batch = take()) {
      for (size_t at = 0; at < batch.size(); at += kStepBytes) {
        write_all(STDERR_FILENO, std::string_view(batch).substr(at, kStepBytes));
        const std::scoped_lock lock(mutex_);
        ++steps_;
      }
    }
  }

  size_t backlog() {
    const std::scoped_lock lock(mutex_);
    return queued_.size() + in_hand_;
  }

  // Waits until all is written. Returns false if the reader stalled first.
  bool close() {
    std::unique_lock lock(mutex_);
    closing_ = true;
    changed_.notify_all();
    for (size_t before = steps_; !changed_.wait_for(lock, kPatience, [&] { return done_; });) {
      if (std::exchange(before, steps_) == steps_) return false;
    }
    return true;
  }

 private:
  std::string take() {
    std::unique_lock lock(mutex_);
    in_hand_ = 0;
    changed_.wait(lock, [&] { return closing_ || !queued_.empty() || dropped_ > 0; });
    if (dropped_ > 0) {
      queued_ += fmt::format("\nmcp-box: dropped {} bytes here, as stderr was not being read\n",
                             std::exchange(dropped_, 0));
    }
    in_hand_ = queued_.size();
    done_ = queued_.empty();
    changed_.notify_all();
    return std::exchange(queued_, {});
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string queued_;
  size_t in_hand_ = 0;
  size_t dropped_ = 0;
  size_t steps_ = 0;
  bool closing_ = false;
  bool done_ = false;
};

// These are set while a BackgroundStderr exists. The queue is shared, as a stalled thread outlives
// it.
std::shared_ptr<StderrQueue> stderr_queue;
std::thread stderr_writer;

}  // namespace

void print(std::string_view text) {
  if (write_all(STDOUT_FILENO, text)) return;
  if (errno == EPIPE) std::_Exit(0);
  fail_with_errno("write to stdout");
}

void say(std::string_view text) {
  write_stderr("mcp-box: " + printable_lines(text) + "\n");
}

void write_stderr(std::string_view bytes) {
  if (stderr_queue) {
    stderr_queue->push(bytes);
  } else {
    write_all(STDERR_FILENO, bytes);
  }
}

size_t stderr_backlog() {
  return stderr_queue ? stderr_queue->backlog() : 0;
}

BackgroundStderr::BackgroundStderr() {
  stderr_queue = std::make_shared<StderrQueue>();
  stderr_writer = std::thread(&StderrQueue::write_until_closed, stderr_queue);
}

BackgroundStderr::~BackgroundStderr() {
  if (std::exchange(stderr_queue, nullptr)->close()) {
    stderr_writer.join();
  } else {
    stderr_writer.detach();
  }
}

}  // namespace box
