#include "base/loop/shared_stream.hpp"

#include "base/loop/input.hpp"

namespace box {
namespace {

class WatchedFd final : public stream::Pollable {
 public:
  WatchedFd(Loop& loop, Fd fd)
      : fd_(std::move(fd)), watch_(loop, fd_.get(), [this] { report_ready(); }) {}

  int descriptor() const override { return fd_.get(); }
  void wait(For event) override {
    if (event == For::hang_up) return watch_.wait(FdWatch::For::hang_up);
    watch_.wait(event == For::reading || event == For::either,
                event == For::writing || event == For::either);
  }

 private:
  Fd fd_;
  FdWatch watch_;
};

}  // namespace

SharedStream::SharedStream(Loop& loop, Fd input, Fd output, std::string_view preamble,
                           OnNotice on_notice, OnProblem on_problem)
    : loop_(loop),
      multiplexer_(std::make_unique<WatchedFd>(loop, std::move(input)),
                   std::make_unique<WatchedFd>(loop, std::move(output)),
                   {.on_message =
                        [this](std::string_view message, stream::ChannelId opened) {
                          if (on_message_) on_message_(message, opened);
                        },
                    .on_notice = std::move(on_notice),
                    .on_closed =
                        [tell = std::move(on_problem)](std::string_view problem) {
                          if (!problem.empty()) tell(problem);
                        }},
                   preamble) {}

void SharedStream::attach(stream::ChannelId id, Fd local, stream::Channel::Kind kind) {
  multiplexer_.attach(id, std::make_unique<WatchedFd>(loop_, std::move(local)), kind);
}

void SharedStream::drain() {
  drain_pipe([this] { return multiplexer_.receive(); });
}

}  // namespace box
