#include <unistd.h>

#include "proxy/protocol/limits.hpp"
#include "proxy/transport/relay.hpp"
#include "sandbox/stdio/session.hpp"
#include "sandbox/stdio/stdio_client.hpp"

namespace box::sandbox {
namespace {

// A service with no sandbox at all. It answers every request with one reason, and keeps no log.
class Refusal final : public Service, private audit::Sink {
 public:
  Refusal(Loop& loop, proxy::ClientPort& client, const Events& events, const std::string& reason)
      : relay_(loop, client, {policy_, proxy::kDefaultMaxMessage, masker_, journal_, questions_},
               {events.on_change}) {
    relay_.refuse_all(reason);
    loop.post(lifetime_, [events] { events.on_ended({}); });
  }

  void take_turn(const proxy::NextFrame& next, Instant time) override {
    while (const auto frame = next()) relay_.conversation().from_client(*frame, time);
    relay_.end_turn();
  }
  void dismiss() override {}
  void stop(int status, const std::string& /*why*/) override { signal_status = status; }
  void abort(const std::string& /*problem*/) override {}
  bool is_busy() const override { return false; }
  bool has_passed_reply() const override { return false; }
  bool has_sent_own_reply() const override { return relay_.has_sent_own_reply(); }

  std::optional<int> signal_status;

 private:
  uint64_t append(std::string_view /*event*/, std::string_view /*members*/) override { return 0; }
  std::optional<std::string> flush() override { return std::nullopt; }

  const policy::Policy policy_;
  const Masker masker_;
  audit::Journal journal_{*this, masker_};
  proxy::Questions questions_;
  proxy::Relay relay_;
  Lifetime lifetime_;
};

}  // namespace

int turn_client_away(const std::string& reason, int status) {
  if (::isatty(STDIN_FILENO) != 0) return status;
  const StdioModeRestorer stdio_mode;
  Loop loop;
  StdioClient client(loop, proxy::kDefaultMaxMessage);
  Refusal refusal(loop, client.port(), client.events(), reason);
  client.run(refusal);
  return refusal.signal_status.value_or(status);
}

}  // namespace box::sandbox
