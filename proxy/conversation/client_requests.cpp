#include "proxy/conversation/client_requests.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "base/text/units.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/hint.hpp"
#include "proxy/protocol/subject.hpp"

namespace box::proxy {
namespace {

constexpr size_t kRememberedCalls = 1024;

audit::Result result_of(const OpenRequest& request, audit::Outcome outcome, Instant time,
                        size_t bytes = 0) {
  return {request.call.value_or(0),
          json::View(request.id),
          request.tool,
          outcome,
          request.answered.value_or(time) - request.since,
          bytes};
}

}  // namespace

void ClientRequests::open(OpenRequest request) {
  if (request.call) last_call_ = request.since;
  if (const auto limit = context_.policy.limits.call_timeout; limit && request.call)
    deadline_ = std::min(deadline_, request.since + *limit);
  if (request.is_tracked) context_.snapshots->open_call(*request.call);
  add(std::move(request));
}

OpenRequest ClientRequests::close(const Message& reply, Instant time) {
  OpenRequest request = *take(reply.id);
  if (!request.call) return request;
  last_call_ = time;
  audit::Result result = result_of(request, outcome_of(reply), time, reply.line.size());
  result.exit_code = failed_exit_code(reply);
  if (result.exit_code) result.outcome = audit::Outcome::error;
  record(std::move(result), reply.line);
  return request;
}

std::string ClientRequests::hint_for(const OpenRequest& request) const {
  return context_.masker.in_text(
      request.blocked.hint(context_.name,
                           request.call ? "during this call" : "during this request"),
      Masker::Scope::distinctive);
}

void ClientRequests::fail(const OpenRequest& request, audit::Outcome outcome,
                          const std::string& error, Instant time) {
  if (request.is_tracked) context_.snapshots->close_call(*request.call);
  if (request.call) record(result_of(request, outcome, time), error);
  const auto hinted = request.blocked.empty() ? std::nullopt : with_hint(error, hint_for(request));
  const std::string& line = hinted ? *hinted : error;
  if (!parked_.divert_reply(json::View(request.id), line))
    context_.actions.send(Side::client, line);
}

void ClientRequests::fail_all(const std::string& reason, bool keeps_streams, Instant time) {
  const auto fails = [&](const OpenRequest& open) { return !keeps_streams || !open.is_stream(); };
  for (OpenRequest& request : take_if(fails)) {
    request.is_tracked = false;  // The server may go on writing until its container has ended.
    fail(request, audit::Outcome::lost,
         error_reply(json::View(request.id), ErrorCode::unavailable, reason), time);
  }
}

void ClientRequests::cancel(json::View id, Instant time) {
  auto request = take(id);
  if (!request || !request->call) return;
  if (request->is_tracked) context_.snapshots->close_call(*request->call);
  context_.journal.result(result_of(*request, audit::Outcome::cancelled, time));
  remember_ended(std::move(*request));
}

bool ClientRequests::take_late_reply(const Message& reply, Instant time) {
  auto ended = recently_ended_.take(reply.id);
  if (!ended) ended = ended_before_.take(reply.id);
  if (ended)
    context_.journal.late_reply(result_of(*ended, outcome_of(reply), time, reply.line.size()));
  return ended.has_value();
}

void ClientRequests::expire(Instant time) {
  for (const std::string& id : parked_.expire(time)) {
    cancel(json::View(id), time);
    context_.actions.send(Side::server, cancellation(json::View(id)));
  }
  if (deadline_ > time) return;
  deadline_ = Instant::max();
  const Milliseconds limit = *context_.policy.limits.call_timeout;
  const auto overdue = [&](const OpenRequest& request) {
    const Instant deadline =
        request.call && !request.answered ? request.since + limit : Instant::max();
    if (deadline > time) deadline_ = std::min(deadline_, deadline);
    return deadline <= time;
  };
  for (OpenRequest& request : take_if(overdue)) {
    const json::View id(request.id);
    const std::string reason = fmt::format("the call{} was given up after the call_timeout of {}",
                                           request.tool.empty() ? "" : " to '" + request.tool + "'",
                                           format_milliseconds(static_cast<double>(limit.count())));
    fail(request, audit::Outcome::lost, request.refusable.reply(id, ErrorCode::limit, reason),
         time);
    context_.actions.send(Side::server, cancellation(id));
    remember_ended(std::move(request));
  }
}

void ClientRequests::record(audit::Result result, std::string_view reply) {
  if (context_.journal.keeps_text_of(result.outcome))
    result.texts = texts_of_reply(json::View(trim(reply)));
  context_.journal.result(result);
}

void ClientRequests::remember_ended(OpenRequest request) {
  if (recently_ended_.size() >= kRememberedCalls)
    ended_before_ = std::exchange(recently_ended_, {});
  recently_ended_.add(std::move(request));
}

}  // namespace box::proxy
