#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <string>

#include "base/text/time.hpp"

struct uv_loop_s;

namespace box {

using Callback = std::function<void()>;

class Timer;
struct Handle;
// Closes a handle, which libuv frees on a later turn.
struct HandleCloser {
  void operator()(Handle* handle) const;
};
using HandlePtr = std::unique_ptr<Handle, HandleCloser>;

// Stands for an object that posts callbacks. Destroying it, or assigning a new one to it, drops
// those that have not run yet.
class Lifetime {
  friend class Loop;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

// An event loop, or a part of one. It must outlive everything made with it.
class Loop {
 public:
  Loop();
  // Makes a part of `parent` that fails alone. When one of its callbacks throws, its others are
  // dropped until the parent's next turn, in which `on_failure` is told what went wrong.
  Loop(Loop& parent, std::function<void(const std::string& problem)> on_failure);
  ~Loop();

  // Runs until stop(), or until nothing is left to wait for. Throws what a callback threw.
  void run();
  void stop();

  // Runs the callback once the present one has returned, and before any new input is read. An event
  // to an owner is always posted, so the owner is never entered in the middle of its own call, and
  // may destroy the sender.
  void post(const Lifetime& sender, Callback callback);
  // Does the same, unless a callback of this sender is already waiting.
  void post_once(const Lifetime& sender, Callback callback);

  uv_loop_s* uv() { return uv_; }
  // libuv's callbacks enter through this. It runs the callback and then what was posted, and keeps
  // an exception from unwinding through libuv.
  void run_callback(const Callback& callback) noexcept;

 private:
  struct Posted {
    Loop* loop;
    std::weak_ptr<bool> sender;
    Callback callback;
  };

  void call(const Callback& callback) noexcept;

  Loop* root_ = this;
  std::deque<Posted> posted_;          // Only the root's is used.
  std::unique_ptr<uv_loop_s> own_uv_;  // This is null in a part.
  uv_loop_s* uv_;
  std::unique_ptr<Timer> failure_report_;  // Only a part has this.
  std::exception_ptr thrown_;
};

// Calls back once after a delay.
class Timer {
 public:
  Timer(Loop& loop, Callback on_time);

  // Starting a timer that is running moves its deadline.
  void start(Milliseconds delay);
  void stop();
  bool running() const;

 private:
  HandlePtr handle_;
};

// Calls back each time the process receives a signal.
class SignalWatch {
 public:
  SignalWatch(Loop& loop, int signal, Callback on_signal);

 private:
  HandlePtr handle_;
};

// Says when a descriptor is ready, and makes it non-blocking. Destroy it before closing that.
class FdWatch {
 public:
  // An error or a hang-up counts as ready for each of these. Only Linux reports the last two at
  // once. Elsewhere they are looked for a few times a second.
  enum class For { nothing, reading, writing, either, end_of_writer, hang_up };

  FdWatch(Loop& loop, int fd, Callback on_ready);
  void wait(For event);
  void wait(bool reading, bool writing) {
    wait(reading ? (writing ? For::either : For::reading)
                 : (writing ? For::writing : For::nothing));
  }

 private:
  void start_sampling(For event);

  int fd_;
  bool is_plain_file_ = false;
  HandlePtr handle_;
  HandlePtr sampler_;  // This timer looks for what the system would not report.
};

// Runs blocking work on libuv's threads. Destroying it drops the callback, but the work is still
// done before the loop ends. The work must therefore own all that it touches, and must not throw.
class Job {
 public:
  Job(Loop& loop, Callback work, Callback on_done);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

 private:
  struct Request;
  std::shared_ptr<Request> request_;
};

}  // namespace box
