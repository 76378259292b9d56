#include "proxy/router/server_questions.hpp"

#include <utility>

#include "base/json/edit.hpp"
#include "base/json/string.hpp"
#include "proxy/router/routable.hpp"

namespace box::proxy {

void ServerQuestions::ask(size_t server, const Message& request) {
  const std::string ours = own_id();
  const json::View token = request.params["_meta"]["progressToken"];
  questions_[ours] = {server, std::string(request.id.raw()),
                      std::string(is_request_id(token) ? token.raw() : "")};
  our_ids_[server][id_key(request.id)] = ours;
  std::string line = without_context(json::View(trim(request.line)));
  const json::View params = json::View(line)["params"];
  if (const json::View meta = params["_meta"]; meta.is_object()) {
    line = with_only(line, params, "_meta",
                     with_only(meta.raw(), meta, "progressToken", token ? json::quote(ours) : ""));
  }
  actions_.to_client(json::with_value(line, json::View(line)["id"], json::quote(ours)), false);
}

void ServerQuestions::withdraw(size_t server, json::View id) {
  const auto ours = our_ids_[server].extract(id_key(id));
  if (!ours) return;
  questions_.erase(ours.mapped());
  actions_.to_client(cancellation(json::View(json::quote(ours.mapped()))), false);
}

void ServerQuestions::withdraw_all(size_t server) {
  for (const auto& [key, ours] : std::exchange(our_ids_[server], {})) {
    questions_.erase(ours);
    actions_.to_client(cancellation(json::View(json::quote(ours))), false);
  }
}

void ServerQuestions::take_reply(const Message& reply) {
  if (const auto question = take(reply.id.text()))
    actions_.to_server(question->server, json::with_value(reply.line, reply.id, question->id));
}

void ServerQuestions::take_progress(const Message& notification) {
  const json::View token = notification.params["progressToken"];
  const auto found = questions_.find(token.text());
  if (found == questions_.end()) return;
  const Question& question = found->second;
  if (!question.progress_token.empty() && !actions_.is_full(question.server))
    actions_.to_server(question.server,
                       json::with_value(notification.line, token, question.progress_token));
}

void ServerQuestions::fail(json::View our_id, ErrorCode code, std::string_view reason) {
  if (const auto question = take(our_id.text()))
    actions_.to_server(question->server, error_reply(json::View(question->id), code, reason));
}

void ServerQuestions::fail_all(std::string_view reason) {
  while (!questions_.empty())
    fail(json::View(json::quote(questions_.begin()->first)), ErrorCode::unavailable, reason);
}

std::optional<ServerQuestions::Question> ServerQuestions::take(const std::string& our_id) {
  const auto entry = questions_.extract(our_id);
  if (!entry) return std::nullopt;
  our_ids_[entry.mapped().server].erase(id_key(json::View(entry.mapped().id)));
  return std::move(entry.mapped());
}

}  // namespace box::proxy
