#include "audit/write/journal.hpp"

#include <array>

#include "audit/events.hpp"
#include "audit/write/arguments.hpp"
#include "audit/write/redaction.hpp"
#include "base/json/scanner.hpp"
#include "base/text/digest.hpp"

namespace box::audit {
namespace {

constexpr size_t kExcerptBytes = 256;
constexpr size_t kPathBytes = 2048;
constexpr size_t kResultBytes = size_t{16} << 10;
constexpr size_t kSearchedResultBytes = size_t{128} << 10;
// Each list of a `changes` record holds at most this much.
constexpr size_t kPathListBytes = size_t{20} << 10;

// No record is larger, so that every reader can hold each line.
constexpr size_t kMaxRecordBytes = size_t{2} << 20;

// Returns the members that fit in a record, and marks it as cut.
json::Object cut_to_fit(const json::Object& fields) {
  const std::string whole = fields.str();
  json::Object kept;
  for (const auto& [key, value] : json::View(whole).items()) {
    if (value.raw().size() <= kMaxRecordBytes / 32 && !key.equals("cut"))
      kept.raw(key.text(), value.raw());
  }
  return kept.flag("cut", true);
}

void add_milliseconds(json::Object& fields, std::chrono::nanoseconds took) {
  const int64_t microseconds = took.count() / 1000;
  TextBuffer text;
  text.append_number(microseconds / 1000);
  text += '.';
  for (const int place : {100, 10, 1}) text += static_cast<char>('0' + microseconds / place % 10);
  fields.raw("ms", text.view());
}

std::string list_of(const std::vector<uint64_t>& calls) {
  return json::array(strings_of(calls, [](uint64_t seq) { return std::to_string(seq); }));
}

json::Object& with_answer(json::Object& fields, const Answer& answer) {
  fields.text("answer", answer.word);
  if (!answer.scope.empty()) fields.text("scope", answer.scope);
  return answer.from_terminal ? fields.text("by", "terminal") : fields;
}

}  // namespace

// Masked before it is cut, since half a secret would not be found.
void Journal::add_text(json::Object& fields, std::string_view key, std::string_view text,
                       size_t limit) const {
  fields.text(key, masker_.empty() ? head(text, limit) : head(masker_.in_text(text), limit));
}

std::optional<std::string> Journal::masked(std::string_view json) const {
  auto without_secrets = masker_.in_json(json);
  auto redacted = kept_ == Arguments::full ? std::nullopt
                                           : redact_json(without_secrets ? *without_secrets : json);
  return redacted ? std::move(redacted) : std::move(without_secrets);
}

// For text that is as much the client's as its arguments are.
void Journal::add_client_text(json::Object& fields, std::string_view key, std::string_view text,
                              size_t limit) const {
  if (kept_ == Arguments::none) {
    fields.text(std::string(key) + "_sha256", sha256_hex(text));
  } else {
    const std::string without_secrets = masker_.in_text(head(text, limit + kMaxArgumentBytes * 2));
    fields.text(key, head(kept_ == Arguments::full ? without_secrets : redact_text(without_secrets),
                          limit));
  }
}

// More is masked than is kept, since half a secret would not be found.
void Journal::add_result_text(json::Object& fields, const Strings& parts) const {
  std::string text;
  bool is_cut = false;
  for (const std::string& part : parts) {
    if ((is_cut = is_cut || text.size() > kResultBytes)) break;
    if (&part != parts.data()) text += '\n';
    std::string seen = masker_.in_text(head(part, kSearchedResultBytes));
    is_cut = part.size() > kSearchedResultBytes;
    // Many results are JSON, whose escapes would hide a credential from a search of the text.
    if (json::parse(seen)) {
      text += redact_json(seen).value_or(seen);
      continue;
    }
    if (trim(seen).find_first_of("{[") == 0)
      seen = replace_all(replace_all(seen, "\\n", "\n"), "\\\"", "\"");
    text += redact_text(seen);
  }
  fields.text("text", head(text, kResultBytes));
  if (is_cut || text.size() > kResultBytes) fields.flag("text_cut", true);
}

void Journal::add_id(json::Object& fields, json::View id) const {
  const auto masked = id.is_string() ? masker_.in_json(id.raw()) : std::nullopt;
  fields.sanitized("id", masked ? json::View(*masked) : id);
}

json::Object Journal::describe(const Subject& subject) const {
  json::Object fields;
  add_id(fields, subject.id);
  if (!subject.method.empty()) add_text(fields, "method", subject.method);
  if (!subject.tool.empty()) add_text(fields, "tool", subject.tool);
  if (!subject.target_key.empty())
    add_client_text(fields, subject.target_key, subject.target, kMaxArgumentBytes);
  if (subject.approval) fields.number("approval", *subject.approval);
  if (subject.traceparent.is_string())
    add_text(fields, "traceparent", subject.traceparent.text(), kExcerptBytes);
  if (!subject.excerpt.empty()) {
    add_client_text(fields, "excerpt", subject.excerpt, kExcerptBytes);
  } else if (kept_ == Arguments::none) {
    add_client_text(fields, "arguments", subject.arguments.raw(), 0);
  } else {
    const auto arguments = masked(subject.arguments.raw());
    add_arguments(fields, arguments ? json::View(*arguments) : subject.arguments);
  }
  return fields;
}

json::Object Journal::describe(const Result& result) const {
  static constexpr std::array<std::string_view, 5> kOutcomes{"ok", "error", "cancelled", "lost",
                                                             "pending"};

  json::Object fields;
  add_id(fields.number("call", result.call), result.id);
  if (!result.tool.empty()) add_text(fields, "tool", result.tool);
  fields.text("outcome", kOutcomes[static_cast<size_t>(result.outcome)]);
  fields.given("exit_code", result.exit_code);
  add_milliseconds(fields, result.took);
  fields.number("bytes", result.bytes);
  if (!result.texts.empty()) add_result_text(fields, result.texts);
  return fields;
}

json::Object Journal::describe(const Destination& destination) const {
  json::Object fields;
  add_text(fields, "host", destination.host);
  if (destination.port != 0) fields.number("port", destination.port);
  if (!destination.query.empty()) add_text(fields, "query", destination.query);
  if (const Request& request = destination.request; !request.method.empty()) {
    add_text(fields, "method", request.method);
    add_client_text(fields, "path", request.path, kPathBytes);
    if (request.is_websocket) fields.flag("websocket", true);
  }
  return fields.raw("calls", list_of(destination.calls));
}

uint64_t Journal::append(std::string_view event, const json::Object& fields) {
  if (fields.members().size() > kMaxRecordBytes)
    return sink_.append(event, cut_to_fit(fields).members());
  return sink_.append(event, fields.members());
}

void Journal::start(const json::Object& description) {
  json::Object fields;
  const std::string whole = description.str();
  for (const auto& [key, value] : json::View(whole).items()) {
    // Elsewhere, a secret's text would be chance.
    const auto args = key.equals("args") ? masked(value.raw()) : std::nullopt;
    fields.raw(key.text(), args ? *args : value.raw());
  }
  append(event::kStart, fields);
}

void Journal::client(std::string_view name, std::string_view version, std::string_view revision) {
  json::Object fields;
  add_text(fields, "name", name, kExcerptBytes);
  add_text(fields, "version", version, kExcerptBytes);
  append(event::kClient, fields.text("protocol", revision));
}

uint64_t Journal::call(const Subject& subject) {
  ++calls_;
  return append(event::kCall, describe(subject));
}

void Journal::result(const Result& result) {
  if (result.outcome == Outcome::error || result.outcome == Outcome::lost) ++errors_;
  append(event::kResult, describe(result));
}

// A path says as much as an argument does, so a log that keeps none gets only the count.
void Journal::changes(const ChangedFiles& files) {
  json::Object fields;
  if (!files.calls.empty()) fields.number("call", files.calls.back());
  fields.raw("calls", list_of(files.calls));
  json::Object left_out;
  for (const auto& [key, paths] : {std::pair{"added", &files.added},
                                   {"changed", &files.changed},
                                   {"deleted", &files.deleted}}) {
    Strings listed;
    for (size_t bytes = 0; listed.size() < paths->size() && kept_ != Arguments::none;) {
      const std::string& path = (*paths)[listed.size()];
      if ((bytes += path.size() + 3) > kPathListBytes) break;
      listed.push_back(masker_.in_text(path));
    }
    fields.texts(key, listed);
    if (listed.size() < paths->size()) left_out.number(key, paths->size() - listed.size());
  }
  if (!left_out.members().empty()) fields.object("more", left_out);
  append(event::kChanges, fields);
}

void Journal::denied(const Subject& subject, std::string_view rule, std::string_view reason) {
  ++denials_;
  append(event::kDenied,
         describe(subject).text("rule", rule).text("reason", masker_.in_text(reason)));
}

uint64_t Journal::approval(const Subject& subject, std::string_view rule, const Answer& answer) {
  json::Object fields;
  add_id(fields, subject.id);
  add_text(fields, "tool", subject.tool);
  return append(event::kApproval, with_answer(fields.text("rule", rule), answer));
}

void Journal::approval(const Destination& destination, const Answer& answer) {
  append(event::kApproval, with_answer(describe(destination).text("rule", "network.ask"), answer));
}

void Journal::grant(std::string_view host, uint16_t port, std::string_view change) {
  json::Object fields;
  add_text(fields, "host", host);
  if (port != 0) fields.number("port", port);
  append(event::kGrant, fields.text("change", change));
}

void Journal::ingress(uint16_t host_port, uint16_t port) {
  append(event::kIngress, json::Object().number("host_port", host_port).number("port", port));
}

void Journal::tools(const json::Object& description) {
  const std::string whole = description.str();
  json::Object fields;
  for (const auto& [key, value] : json::View(whole).items()) {
    // Only the lists hold the server's words. In a hash or a count, a secret's text would be
    // chance.
    const auto names = value.is_array() ? masker_.in_json(value.raw()) : std::nullopt;
    fields.raw(key.text(), names ? std::string_view(*names) : value.raw());
  }
  append(event::kTools, fields);
}

void Journal::workspace(std::string_view path, std::string_view change) {
  append(event::kWorkspace, json::Object().text("path", path).text("change", change));
}

uint64_t Journal::egress(const Destination& destination, const Strings& addresses, bool by_proxy) {
  json::Object fields = describe(destination);
  if (!addresses.empty()) fields.text("address", addresses.front());
  if (addresses.size() > 1) fields.texts("addresses", addresses);
  if (by_proxy) fields.flag("proxy", true);
  return append(event::kEgress, fields);
}

void Journal::egress_end(const Destination& destination, const Transfer& transfer) {
  json::Object fields = describe(destination);
  fields.number("egress", transfer.egress)
      .number("sent", transfer.sent)
      .number("received", transfer.received);
  add_milliseconds(fields, transfer.took);
  if (!transfer.address.empty()) fields.text("address", transfer.address);
  if (!transfer.error.empty()) add_text(fields, "error", transfer.error);
  append(event::kEgressEnd, fields);
}

void Journal::egress_flood(const Destination& destination, uint64_t count, const Transfer& total) {
  append(event::kFlood, describe(destination)
                            .text("of", event::kEgress)
                            .number("count", count)
                            .number("sent", total.sent)
                            .number("received", total.received));
}

void Journal::http(const Destination& destination, unsigned status, std::chrono::nanoseconds took,
                   std::string_view error) {
  json::Object fields = describe(destination);
  if (status != 0) fields.number("status", status);
  add_milliseconds(fields, took);
  if (!error.empty()) add_text(fields, "error", error);
  append(event::kHttp, fields);
}

void Journal::http_flood(const Destination& destination, uint64_t count) {
  append(event::kFlood, describe(destination).text("of", event::kHttp).number("count", count));
}

void Journal::denied(const Destination& destination, std::string_view rule,
                     std::string_view reason) {
  ++denials_;
  append(event::kDenied,
         describe(destination).text("rule", rule).text("reason", masker_.in_text(reason)));
}

void Journal::denied_more(uint64_t count) {
  denials_ += count;
  const std::string reason = std::to_string(count) + " more refusals, counted and not written";
  append(
      event::kDenied,
      json::Object().text("rule", "network.flood").text("reason", reason).number("count", count));
}

void Journal::exit(std::string_view container, int status, std::string_view reason) {
  append(
      event::kExit,
      json::Object().text("container", container).number("status", status).text("reason", reason));
}

void Journal::restart(size_t attempt, std::chrono::nanoseconds delay, std::string_view reason) {
  json::Object fields;
  add_milliseconds(fields.number("attempt", attempt), delay);
  append(event::kRestart, fields.text("reason", reason));
}

void Journal::outdated(std::string_view method) {
  append(event::kOutdated, json::Object().text("method", method));
}

void Journal::stop(int status, std::string_view reason, uint64_t dropped) {
  json::Object fields;
  fields.number("status", status).text("reason", reason);
  fields.number("calls", calls_).number("errors", errors_).number("denials", denials_);
  if (dropped > 0) fields.number("dropped", dropped);
  append(event::kStop, fields);
}

}  // namespace box::audit
