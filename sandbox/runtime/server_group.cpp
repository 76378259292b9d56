#include "sandbox/runtime/server_group.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/os/console.hpp"

namespace box::sandbox {

ServerGroup::ServerGroup(Loop& loop, proxy::ClientPort& client, Events events, const Setup& setup,
                         std::vector<Plan> plans)
    : loop_(loop),
      client_(client),
      events_(std::move(events)),
      log_(loop, plans[0].project_file, setup.on_stop_request),
      router_({setup.names, max_message(plans), setup.options.patience, log_,
               setup.options.always_modern},
              *this),
      servers_(plans.size()),
      deadline_(loop, [this] {
        router_.expire(now());
        post_end_of_turn();
      }) {
  Strings secrets;
  for (const Plan& plan : plans) {
    for (const config::Secret& secret : plan.secrets) secrets.push_back(secret.name());
  }
  std::vector<ServerSession*> sessions;
  for (size_t at = 0; at < plans.size(); ++at) {
    add(at, std::move(plans[at]), setup.backends);
    if (!servers_[at]) continue;
    // What one server's result shows as a mask, the model may try to write with another.
    servers_[at]->sandbox().refuse_masks_of(secrets);
    sessions.push_back(&servers_[at]->session());
  }
  ServerSession::begin_all(sessions);
}

size_t ServerGroup::max_message(const std::vector<Plan>& plans) {
  return std::ranges::max_element(plans, {}, &Plan::max_message)->max_message;
}

void ServerGroup::add(size_t server, Plan plan, const launcher::BackendFactory& backends) {
  const std::string label = plan.spec.label;
  const Events events{
      [this] { post_end_of_turn(); },
      [this, server](const launcher::Ending& ending) { on_server_ended(server, ending); }};
  const auto on_message = [this, server](std::string_view line, bool own,
                                         const proxy::Message* parsed) {
    router_.from_server(server, line, now(), own, parsed);
  };
  try {
    servers_[server] = std::make_unique<ServedServer>(
        loop_, std::move(plan), backends, ServedServer::Wiring{client_, on_message, events});
  } catch (const Error& error) {
    say(label + error.what());
    loop_.post(lifetime_, [events, error] { events.on_ended({error.status(), error.what()}); });
  }
}

void ServerGroup::take_turn(const proxy::NextFrame& next, Instant time) {
  while (const auto frame = next()) router_.from_client(*frame, time);
  if (client_.input_ended()) router_.client_ended();
  post_end_of_turn();
}

// This follows the client's turn and each server's.
void ServerGroup::end_turn() {
  client_.end_turn(false);
  if (std::exchange(was_congested_, client_.congested()) != client_.congested())
    for_each([](ServerSession& session) { session.take_turn(proxy::no_frames, now()); });
  deadline_.ring_by(router_.next_deadline());
  loop_.post(lifetime_, [this] { events_.on_change(); });
}

void ServerGroup::dismiss() {
  if (ending_ || router_.busy()) return;
  ending_ = {0, kInputEnded};
  // What a session still waits for, the client no longer does.
  for_each([](ServerSession& session) {
    session.is_busy() ? session.stop(0, kInputEnded) : session.dismiss();
  });
}

void ServerGroup::stop(int status, const std::string& why) {
  if (!ending_) ending_ = {status, why};
  for_each([status, why](ServerSession& session) { session.stop(status, why); });
}

void ServerGroup::abort(const std::string& problem) {
  ending_ = {kFailureStatus, problem};
  for (const auto& server : servers_) {
    if (server) server->abort(problem);
  }
  post_end_of_turn();
}

void ServerGroup::close_log(const launcher::Ending& ending) {
  if (log_.exists()) router_.journal().stop(ending.status, ending.reason, 0);
}

void ServerGroup::on_server_ended(size_t server, const launcher::Ending& ending) {
  servers_[server].reset();
  if (first_failure_.status == 0) first_failure_ = ending;
  if (ending_) router_.client_ended();
  router_.server_ended(server, ending.reason, now());
  // A client that was done, and now has all its replies, is no failure, whatever the server did.
  if (client_.input_ended()) dismiss();
  post_end_of_turn();
  if (++ended_count_ == servers_.size())
    loop_.post(lifetime_, [this] { events_.on_ended(ending_.value_or(first_failure_)); });
}

void ServerGroup::for_each(const std::function<void(ServerSession&)>& action) {
  for (const auto& server : servers_) {
    if (server) server->post(action);
  }
}

void ServerGroup::to_client(std::string_view line, bool own) {
  has_replied_ = true;
  client_.send(line, own, nullptr);
}

void ServerGroup::to_server(size_t server, std::string line) {
  if (servers_[server]) servers_[server]->enqueue(std::move(line));
}

bool ServerGroup::is_full(size_t server) const {
  return servers_[server] && servers_[server]->is_full();
}

void ServerGroup::renew(size_t server) {
  if (servers_[server]) servers_[server]->renew();
}

void ServerGroup::note(size_t server, std::string_view text) {
  if (servers_[server]) servers_[server]->sandbox().say(text);
}

}  // namespace box::sandbox
