#include "cli/served_server.hpp"

namespace box::cli {

ServedServer::ServedServer(Loop& loop, Plan plan, Wiring wiring)
    : wiring_(std::move(wiring)),
      sandbox_(loop, std::move(plan)),
      session_(loop, sandbox_, *this,
               {.on_turn = wiring_.on_turn,
                .on_ended =
                    [this](const launcher::Ending& ending) {
                      ending_ = ending;
                      end_wait_.start(Milliseconds(0));
                    },
                .bridges_eras = true}),
      end_wait_(loop,
                [this] {
                  sandbox_.stop(ending_);
                  const auto on_ended = wiring_.on_ended;
                  on_ended(launcher::Ending(ending_));
                }),
      stop_listener_(loop, sandbox_.plan().spec.id, [this] { session_.abandon(0, kStopReason); }) {}

bool ServedServer::deliver() {
  if (std::exchange(renews_, false)) session_.renew("the client changed its protocol revision");
  if (queue_.empty()) return false;
  Words lines = std::exchange(queue_, {});
  const Instant time = now();
  for (std::string& line : lines) {
    const size_t size = line.size();
    if (size > sandbox_.plan().max_message) {
      session_.relay().from_client({.too_large = true, .envelopes = proxy::sniff(line)}, time);
    } else {
      line.append(json::kPadding, ' ');
      session_.relay().from_client({{std::string_view(line).substr(0, size)}}, time);
    }
  }
  session_.relay().end_turn();
  return true;
}

// Calls stop at one message's size, so only answers to its own requests can pile up this high.
bool ServedServer::congested() const {
  return wiring_.client.congested() ||
         backlog() > 3 * sandbox_.plan().max_message + (size_t{2} << 20);
}

}  // namespace box::cli
