#include "audit/journal.hpp"

#include <array>

#include "audit/arguments.hpp"

namespace box::audit {
namespace {

constexpr size_t kMaxTextBytes = 4096;
constexpr size_t kExcerptBytes = 256;

json::Object describe(const Subject& subject) {
  json::Object fields;
  fields.tamed("id", subject.id);
  if (!subject.method.empty()) fields.text("method", head(subject.method, kMaxTextBytes));
  if (!subject.tool.empty()) fields.text("tool", head(subject.tool, kMaxTextBytes));
  if (!subject.target_key.empty()) {
    fields.text(subject.target_key, head(subject.target, kMaxArgumentBytes));
  }
  if (subject.excerpt.empty()) {
    add_arguments(fields, subject.arguments);
  } else {
    fields.text("excerpt", head(subject.excerpt, kExcerptBytes));
  }
  return fields;
}

json::Object describe(const Result& result) {
  constexpr std::array kOutcomes{"ok", "error", "cancelled", "lost", "pending"};
  const int64_t microseconds = result.took.count() / 1000;
  json::Object fields;
  fields.count("call", result.call).tamed("id", result.id);
  if (!result.tool.empty()) fields.text("tool", result.tool);
  fields.text("outcome", kOutcomes[static_cast<size_t>(result.outcome)]);
  fields.raw("ms", std::to_string(microseconds / 1000) + "." +
                       std::to_string(1000 + microseconds % 1000).substr(1));
  fields.count("bytes", result.bytes);
  return fields;
}

}  // namespace

uint64_t Journal::append(std::string_view event, const json::Object& fields) {
  return sink_.append(event, fields.members());
}

void Journal::start(const json::Object& description) {
  append("start", description);
}

void Journal::launch(std::string_view container, std::string_view image,
                     std::string_view transport) {
  append("launch", json::Object()
                       .text("container", container)
                       .text("image", image)
                       .text("transport", transport));
}

uint64_t Journal::call(const Subject& subject) {
  ++calls_;
  return append("call", describe(subject));
}

void Journal::result(const Result& result) {
  if (result.outcome == Outcome::error || result.outcome == Outcome::lost) ++errors_;
  append("result", describe(result));
}

void Journal::late_reply(const Result& result) {
  append("late_reply", describe(result));
}

void Journal::denied(const Subject& subject, std::string_view rule, std::string_view reason) {
  ++denials_;
  append("denied", describe(subject).text("rule", rule).text("reason", reason));
}

void Journal::exit(std::string_view container, int status, std::string_view reason) {
  append(
      "exit",
      json::Object().text("container", container).number("status", status).text("reason", reason));
}

void Journal::stop(int status, std::string_view reason, uint64_t dropped) {
  json::Object fields;
  fields.number("status", status).text("reason", reason);
  fields.count("calls", calls_).count("errors", errors_).count("denials", denials_);
  if (dropped > 0) fields.count("dropped", dropped);
  append("stop", fields);
}

}  // namespace box::audit
