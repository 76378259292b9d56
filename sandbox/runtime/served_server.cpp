#include "sandbox/runtime/served_server.hpp"

#include "base/error.hpp"

namespace box::sandbox {

ServedServer::ServedServer(Loop& loop, Plan plan, const launcher::BackendFactory& backends,
                           Wiring wiring)
    : wiring_(std::move(wiring)),
      shared_loop_(loop),
      own_loop_(loop, [this](const std::string& problem) { abort(problem); }),
      sandbox_(own_loop_, std::move(plan), backends),
      session_(own_loop_, sandbox_, *this,
               {wiring_.events.on_change, [this](const launcher::Ending& ending) { end(ending); }},
               true),
      stop_listener_(own_loop_, sandbox_.spec().id, [this] { session_.stop(0, kStopReason); }) {}

void ServedServer::enqueue(std::string line) {
  queue_.push(std::move(line));
  post_delivery();
}

void ServedServer::renew() {
  queue_.clear();
  renews_ = true;
  post_delivery();
}

void ServedServer::post_delivery() {
  own_loop_.post_once(delivery_, [this] {
    if (std::exchange(renews_, false)) session_.renew("the client changed its protocol revision");
    queue_.deliver_to(session_, sandbox_.plan().max_message);
  });
}

void ServedServer::post(const std::function<void(ServerSession&)>& action) {
  own_loop_.post(lifetime_, [this, action] { action(session_); });
}

void ServedServer::abort(const std::string& problem) {
  if (std::exchange(is_aborted_, true)) return;
  queue_.clear();
  post([problem](ServerSession& session) { session.abort(problem); });
  // If that fails too, the server still ends, and the router answers what is open.
  end({kFailureStatus, problem});
}

void ServedServer::end(const launcher::Ending& ending) {
  shared_loop_.post(lifetime_, [this, ending, on_ended = wiring_.events.on_ended] {
    sandbox_.stop(ending);
    on_ended(ending);
  });
}

// Calls stop at one message's size, so only answers to its own requests can pile up this high.
bool ServedServer::congested() const {
  return wiring_.client.congested() ||
         session_.backlog() > 3 * sandbox_.plan().max_message + (size_t{2} << 20);
}

}  // namespace box::sandbox
