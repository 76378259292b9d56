#include "sandbox/stdio/served_server.hpp"

namespace box::sandbox {

ServedServer::ServedServer(Loop& loop, Plan plan, Wiring wiring)
    : wiring_(std::move(wiring)),
      own_loop_(loop, [this](const std::string& problem) { abort(problem); }),
      sandbox_(own_loop_, std::move(plan)),
      session_(own_loop_, sandbox_, *this,
               {.on_turn = wiring_.on_turn,
                .on_ended =
                    [this](const launcher::Ending& ending) {
                      ending_ = ending;
                      end_wait_.start(Milliseconds(0));
                    },
                .translates_generations = true}),
      end_wait_(loop,
                [this] {
                  sandbox_.stop(ending_);
                  const auto on_ended = wiring_.on_ended;
                  on_ended(launcher::Ending(ending_));
                }),
      stop_listener_(own_loop_, sandbox_.plan().spec.id,
                     [this] { session_.abandon(0, kStopReason); }) {}

void ServedServer::visit(const std::function<void(ServerSession&)>& action) {
  if (!aborted_) own_loop_.guard([&] { action(session_); });
}

void ServedServer::abort(const std::string& problem) {
  if (std::exchange(aborted_, true)) return;
  queue_ = {};
  ending_ = {kFailureStatus, problem};
  end_wait_.start(Milliseconds(0));
  // If this fails too, the router still answers what is open.
  own_loop_.guard([&] { session_.abort(problem); });
}

bool ServedServer::deliver() {
  bool delivered = false;
  if (queue_.empty() && !renews_) return delivered;
  visit([&](ServerSession& session) {
    if (std::exchange(renews_, false)) session.renew("the client changed its protocol revision");
    delivered = !queue_.empty();
    if (delivered) deliver_queue();
  });
  return delivered;
}

void ServedServer::deliver_queue() {
  Strings lines = std::exchange(queue_, {});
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
}

// Calls stop at one message's size, so only answers to its own requests can pile up this high.
bool ServedServer::congested() const {
  return wiring_.client.congested() ||
         backlog() > 3 * sandbox_.plan().max_message + (size_t{2} << 20);
}

}  // namespace box::sandbox
