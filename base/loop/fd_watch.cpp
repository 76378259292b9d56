#include <fcntl.h>
#include <sys/select.h>
#include <unistd.h>

#include <utility>

#include "base/loop/handle.hpp"
#include "base/loop/loop.hpp"
#include "base/os/fd.hpp"
#include "base/os/system.hpp"

namespace box {
namespace {

constexpr uint64_t kHangUpSampleMilliseconds = 250;
constexpr uint64_t kTrafficSampleMilliseconds = 20;

// libuv has no event for a hang-up alone, but reports one with any other. Urgent data never comes.
int poll_events(FdWatch::For event) {
  switch (event) {
    case FdWatch::For::reading:
      return UV_READABLE;
    case FdWatch::For::writing:
      return UV_WRITABLE;
    case FdWatch::For::either:
      return UV_READABLE | UV_WRITABLE;
    case FdWatch::For::end_of_writer:
      return UV_DISCONNECT;
    case FdWatch::For::hang_up:
      return UV_PRIORITIZED;
    case FdWatch::For::nothing:
      break;
  }
  return 0;
}

bool is_about_leaving(FdWatch::For event) {
  return event == FdWatch::For::end_of_writer || event == FdWatch::For::hang_up;
}

// This uses select(), which on macOS is the only call that takes every terminal and named pipe.
bool is_ready_now(int fd, FdWatch::For event) {
  if (event == FdWatch::For::end_of_writer) return writer_has_left(fd);
  if (event == FdWatch::For::hang_up) return reader_has_left(fd);
  if (fd >= FD_SETSIZE) return true;
  fd_set readable{};
  fd_set writable{};
  if (event != FdWatch::For::writing) FD_SET(fd, &readable);
  if (event != FdWatch::For::reading) FD_SET(fd, &writable);
  timeval no_wait{};
  return ::select(fd + 1, &readable, &writable, nullptr, &no_wait) > 0;
}

void start_sample_timer(Handle& sampler, uint64_t milliseconds) {
  uv_timer_start(
      &sampler.uv.timer, [](uv_timer_t* timer) { Handle::of(timer).fire(); }, milliseconds, 0);
}

uint64_t sample_pause(FdWatch::For event) {
  return is_about_leaving(event) ? kHangUpSampleMilliseconds : kTrafficSampleMilliseconds;
}

}  // namespace

// macOS's kqueue takes a plain file but never reports its end, and fails on some terminals.
FdWatch::FdWatch(Loop& loop, int fd, Callback on_ready)
    : fd_(fd),
      is_plain_file_(kIsPortableBuild && is_plain_file(fd)),
      handle_(make_handle(loop, std::move(on_ready))) {
  const int flags = ::fcntl(fd, F_GETFL);
  const bool is_terminal = ::isatty(fd) != 0;
  const bool may_poll = !is_plain_file_ && !(kIsPortableBuild && is_terminal);
  if (may_poll && uv_poll_init(loop.uv(), &handle_->uv.poll, fd) == 0) {
    if (is_terminal) ::fcntl(fd, F_SETFL, flags);  // Other programs share the terminal.
    return;
  }
  check_uv(uv_idle_init(loop.uv(), &handle_->uv.idle), "watch a file");
  // Linux refuses to poll only a plain file, which is always ready.
  is_plain_file_ = is_plain_file_ || !kIsPortableBuild;
  if (!is_plain_file_ && !is_terminal) ::fcntl(fd, F_SETFL, flags | O_NONBLOCK);
}

void FdWatch::wait(For event) {
  const auto is_active = [](const HandlePtr& handle) {
    return handle && uv_is_active(&handle->uv.handle) != 0;
  };
  if (handle_->detail == static_cast<int>(event) && (is_active(handle_) || is_active(sampler_)))
    return;
  handle_->detail = static_cast<int>(event);
  if (sampler_) uv_timer_stop(&sampler_->uv.timer);
  if (handle_->uv.handle.type == UV_POLL) {
    // Without epoll, libuv sees a hang-up only while it waits to read or write.
    const bool must_sample = kIsPortableBuild && is_about_leaving(event);
    const auto fire = [](uv_poll_t* poll, int /*status*/, int /*ready*/) {
      Handle::of(poll).fire();
    };
    uv_poll_start(&handle_->uv.poll, must_sample ? 0 : poll_events(event), fire);
    if (must_sample) start_sampling(event);
  } else if (!is_plain_file_) {
    if (event != For::nothing) start_sampling(event);
  } else if (event == For::reading || event == For::writing) {
    uv_idle_start(&handle_->uv.idle, [](uv_idle_t* idle) { Handle::of(idle).fire(); });
  } else {
    uv_idle_stop(&handle_->uv.idle);
  }
}

void FdWatch::start_sampling(For event) {
  if (!sampler_) {
    sampler_ = make_handle(handle_->loop, nullptr);
    check_uv(uv_timer_init(handle_->loop.uv(), &sampler_->uv.timer), "make a timer");
    sampler_->callback = [fd = fd_, watch = handle_.get(), sampler = sampler_.get()] {
      const auto awaited = static_cast<For>(watch->detail);
      const bool is_ready = is_ready_now(fd, awaited);
      start_sample_timer(*sampler, is_ready ? 1 : sample_pause(awaited));
      if (is_ready) watch->callback();
    };
  }
  start_sample_timer(*sampler_, sample_pause(event));
}

}  // namespace box
