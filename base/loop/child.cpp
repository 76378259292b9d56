#include "base/loop/child.hpp"

#include <fmt/format.h>

#include <csignal>

#include "base/error.hpp"
#include "base/loop/handle.hpp"
#include "base/os/paths.hpp"

namespace box {
namespace {

std::vector<char*> pointers_to(Strings& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

Strings environment_with(Strings entries) {
  Strings overridden;
  for (const std::string& entry : entries) overridden.emplace_back(cut(entry, '=').first);
  for (const std::string& entry : whole_environment()) {
    if (!has(overridden, cut(entry, '=').first)) entries.push_back(entry);
  }
  return entries;
}

auto appending_to(std::string& text) {
  return [&text](std::string_view chunk) {
    if (text.size() <= kMaxUserFileBytes) text += chunk;
  };
}

}  // namespace

Child::Child(Loop& loop, const Command& command, const std::vector<int>& descriptors,
             std::function<void(int)> on_exit, Session session)
    : handle_(make_handle(loop, nullptr)) {
  handle_->callback = [handle = handle_.get(), tell = std::move(on_exit)] { tell(handle->detail); };
  Strings words = command.words;
  Strings variables = environment_with(command.environment);
  std::vector<char*> argv = pointers_to(words);
  std::vector<char*> envp = pointers_to(variables);
  std::vector<uv_stdio_container_t> stdio;
  stdio.reserve(descriptors.size());
  for (const int fd : descriptors) {
    stdio.push_back({.flags = fd == kNothing ? UV_IGNORE : UV_INHERIT_FD, .data = {.fd = fd}});
  }
  const uv_process_options_t options{
      .exit_cb =
          [](uv_process_t* process, int64_t status, int signal) {
            Handle& handle = Handle::of(process);
            handle.detail = signal != 0 ? kSignalStatusBase + signal : static_cast<int>(status);
            handle.fire();
          },
      .file = argv[0],
      .args = argv.data(),
      .env = envp.data(),
      .flags = session == Session::own ? unsigned{UV_PROCESS_DETACHED} : 0U,
      .stdio_count = static_cast<int>(stdio.size()),
      .stdio = stdio.data(),
  };
  if (const int code = uv_spawn(loop.uv(), &handle_->uv.process, &options); code != 0) {
    throw Failure(fmt::format("can't start {}: {}", words[0], uv_strerror(code)));
  }
}

void Child::signal(int number) {
  // Once it has ended, its process id may be another's.
  if (uv_is_active(&handle_->uv.handle) != 0) uv_process_kill(&handle_->uv.process, number);
}

Capture::Capture(Loop& loop, const Command& command, Milliseconds limit,
                 std::function<void(Captured)> on_done)
    : deadline_(loop, [this] {
        result_.timed_out = true;
        child_->signal(SIGKILL);
      }) {
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  out_.emplace(loop, std::move(out.read), appending_to(result_.out));
  err_.emplace(loop, std::move(err.read), appending_to(result_.err));
  const auto finish = [this, tell = std::move(on_done)](int status) {
    out_->drain();
    err_->drain();
    out_.reset();
    err_.reset();
    deadline_.stop();
    result_.status = status;
    tell(std::move(result_));
  };
  child_.emplace(loop, command, std::vector{Child::kNothing, out.write.get(), err.write.get()},
                 finish);
  if (limit != kNoLimit) deadline_.start(limit);
}

Capture::~Capture() {
  child_->signal(SIGKILL);
}

Captured capture(const Command& command, Milliseconds limit) {
  Loop loop;
  Captured result;
  const Capture running(loop, command, limit, [&](Captured done) { result = std::move(done); });
  loop.run();
  return result;
}

int run_to_end(const Command& command, const std::vector<int>& descriptors) {
  Loop loop;
  int result = 0;
  const Child running(loop, command, descriptors, [&](int status) { result = status; });
  loop.run();
  return result;
}

}  // namespace box
