#include "base/loop/loop.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/loop/handle.hpp"

namespace box {

void check_uv(int code, const char* attempt) {
  if (code != 0) throw Failure(std::string("can't ") + attempt + ": " + uv_strerror(code));
}

void HandleCloser::operator()(Handle* handle) const {
  if (handle->uv.handle.loop == nullptr) {
    delete handle;
    return;
  }
  uv_close(&handle->uv.handle, [](uv_handle_t* closed) { delete &Handle::of(closed); });
}

Loop::Loop() : own_uv_(std::make_unique<uv_loop_t>()), uv_(own_uv_.get()) {
  check_uv(uv_loop_init(uv_), "make an event loop");
}

Loop::Loop(Loop& parent, std::function<void(const std::string&)> on_failure)
    : root_(parent.root_), uv_(parent.uv_) {
  failure_report_ = std::make_unique<Timer>(parent, [this, tell = std::move(on_failure)] {
    try {
      std::rethrow_exception(std::exchange(thrown_, nullptr));
    } catch (const std::exception& error) {
      tell(problem_of(error));
    }
  });
}

Loop::~Loop() {
  if (!own_uv_) return;
  // Frees the closed handles and waits for jobs. A stop that was left over ends the first run.
  while (uv_run(uv_, UV_RUN_DEFAULT) != 0) {
  }
  uv_loop_close(uv_);
}

void Loop::run() {
  run_callback([] {});  // This runs what was posted from outside the loop.
  uv_run(uv_, UV_RUN_DEFAULT);
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
}

void Loop::stop() {
  uv_stop(uv_);
}

void Loop::post(const Lifetime& sender, Callback callback) {
  root_->posted_.push_back({this, sender.alive_, std::move(callback)});
}

void Loop::post_once(const Lifetime& sender, Callback callback) {
  const auto is_same = [&](const Posted& posted) { return posted.sender.lock() == sender.alive_; };
  if (std::ranges::none_of(root_->posted_, is_same)) post(sender, std::move(callback));
}

void Loop::run_callback(const Callback& callback) noexcept {
  Loop& root = *root_;  // A posted callback may destroy this part.
  call(callback);
  while (!root.posted_.empty() && !root.thrown_) {
    const Posted next = std::move(root.posted_.front());
    root.posted_.pop_front();
    if (!next.sender.expired()) next.loop->call(next.callback);
  }
}

void Loop::call(const Callback& callback) noexcept {
  if (thrown_) return;
  try {
    callback();
  } catch (...) {
    thrown_ = std::current_exception();
    // Unlike post(), starting a timer needs no memory, which may have run out.
    failure_report_ ? failure_report_->start(Milliseconds(0)) : stop();
  }
}

Timer::Timer(Loop& loop, Callback on_time) : handle_(make_handle(loop, std::move(on_time))) {
  check_uv(uv_timer_init(loop.uv(), &handle_->uv.timer), "make a timer");
}

void Timer::start(Milliseconds delay) {
  uv_update_time(handle_->loop.uv());
  const auto fire = [](uv_timer_t* timer) { Handle::of(timer).fire(); };
  uv_timer_start(&handle_->uv.timer, fire, delay.count(), 0);
}

void Timer::stop() {
  uv_timer_stop(&handle_->uv.timer);
}

bool Timer::running() const {
  return uv_is_active(&handle_->uv.handle) != 0;
}

SignalWatch::SignalWatch(Loop& loop, int signal, Callback on_signal)
    : handle_(make_handle(loop, std::move(on_signal))) {
  const auto fire = [](uv_signal_t* watch, int /*signal*/) { Handle::of(watch).fire(); };
  check_uv(uv_signal_init(loop.uv(), &handle_->uv.signal), "watch for signals");
  check_uv(uv_signal_start(&handle_->uv.signal, fire, signal), "watch for signals");
}

struct Job::Request {
  uv_work_t uv{};
  Loop* loop = nullptr;
  Callback work;
  Callback on_done;
  std::shared_ptr<Request> while_queued;
};

Job::Job(Loop& loop, Callback work, Callback on_done) : request_(std::make_shared<Request>()) {
  *request_ = {.loop = &loop, .work = std::move(work), .on_done = std::move(on_done)};
  request_->uv.data = request_.get();
  request_->while_queued = request_;
  const auto run = [](uv_work_t* uv) { static_cast<Request*>(uv->data)->work(); };
  const auto finish = [](uv_work_t* uv, int /*status*/) {
    const auto request = std::move(static_cast<Request*>(uv->data)->while_queued);
    if (const Callback done = std::exchange(request->on_done, nullptr))
      request->loop->run_callback(done);
  };
  uv_queue_work(loop.uv(), &request_->uv, run, finish);
}

Job::~Job() {
  request_->on_done = nullptr;
}

}  // namespace box
