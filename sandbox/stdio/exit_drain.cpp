#include "sandbox/stdio/exit_drain.hpp"

#include <unistd.h>

#include "proxy/protocol/limits.hpp"
#include "proxy/transport/relay.hpp"

namespace box::sandbox {
namespace {

constexpr Milliseconds kFirstRequestWait{3000};
// A client whose probe is refused follows it with `initialize`.
constexpr Milliseconds kNextRequestWait{500};
constexpr Milliseconds kHurriedWait{500};

class NoLog final : public audit::Sink {
  uint64_t append(std::string_view /*event*/, std::string_view /*members*/) override { return 0; }
  std::optional<std::string> flush() override { return std::nullopt; }
};

}  // namespace

ExitDrain::ExitDrain(Loop& loop, const proxy::Peer& client, bool was_served, Callback on_done)
    : client_(client),
      on_done_(std::move(on_done)),
      listening_(loop, [this] { check(); }),
      deadline_(loop, on_done_) {
  const bool may_ask = !was_served && ::isatty(STDIN_FILENO) == 0;
  // Even a short wait takes in the requests that are already in the pipe.
  listening_.start(may_ask ? kFirstRequestWait : Milliseconds(20));
  shortened_ = !may_ask;
}

void ExitDrain::check(bool has_answered) {
  if (has_answered && !std::exchange(shortened_, true)) listening_.start(kNextRequestWait);
  const bool listening = listening_.running() && !client_.input_ended();
  if (client_.stopped_reading() || (client_.all_sent() && !listening)) on_done_();
}

void ExitDrain::hurry() {
  listening_.stop();
  shortened_ = true;
  deadline_.start(kHurriedWait);
  check();
}

void turn_client_away(const std::string& reason) {
  if (::isatty(STDIN_FILENO) != 0) return;
  const StdioModeGuard stdio_mode;
  Loop loop;
  NoLog nowhere;
  const Masker masker;
  audit::Journal journal(nowhere, masker);
  const policy::Policy policy;
  std::optional<ExitDrain> exit_drain;
  std::optional<proxy::Relay> relay;
  proxy::Peer client(
      loop, Fd::duplicate(STDIN_FILENO), Fd::duplicate(STDOUT_FILENO), proxy::kDefaultMaxMessage,
      [&](const proxy::Frame& frame, Instant time) { relay->from_client(frame, time); },
      [&] { relay->end_turn(); });
  const Callback on_turn = [&] {
    if (exit_drain) exit_drain->check(relay->has_answered());
  };
  relay.emplace(loop, client,
                proxy::Conversation::Setup{policy, proxy::kDefaultMaxMessage, masker, journal},
                proxy::Relay::Wiring{on_turn});
  relay->give_up(reason);
  exit_drain.emplace(loop, client, false, [&] { loop.stop(); });
  loop.run();
}

}  // namespace box::sandbox
