#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text/units.hpp"
#include "cli/commands/logs.hpp"
#include "policy/tool_access.hpp"

namespace box::cli {
namespace {

audit::Filter::NameTest name_test(const Strings& values) {
  if (values.empty()) return nullptr;
  const Strings patterns = policy::split_patterns(values);
  return [globs = std::vector<policy::Glob>(patterns.begin(), patterns.end())](
             const std::string& name) { return policy::first_match(globs, name) != nullptr; };
}

std::string moment(const config::Options& options, const std::string& name) {
  const auto typed = options.one(name);
  if (!typed) return "";
  if (const auto ago = parse_duration(*typed)) return format_timestamp(wall_time() - *ago);
  // Up to a date takes in that day.
  if (const auto time = parse_moment(*typed, name == "until")) return format_timestamp(*time);
  throw UsageError(fmt::format(
      "--{}: '{}' is not a time; write 2h, 2026-01-31 or 2026-01-31T14:05:00Z", name, *typed));
}

}  // namespace

audit::Filter filter_from(const config::Options& options) {
  const Strings known{"start",    "launch",   "call",       "result", "late_reply", "denied",
                      "approval", "egress",   "egress_end", "tools",  "workspace",  "exit",
                      "restart",  "outdated", "flood",      "stop"};
  const Strings events = policy::split_patterns(options.all("event"));
  for (const std::string& event : events) {
    if (!has(known, event))
      throw UsageError(
          fmt::format("--event: unknown event '{}'; {}", event, suggest(event, known)));
  }
  Strings hosts = options.all("host");
  for (std::string& host : hosts) host = lower(host);
  return {.tool = name_test(options.all("tool")),
          .host = name_test(hosts),
          .events = events,
          .denied = options.has("denied"),
          .errors = options.has("errors"),
          .text = lower(options.one("grep").value_or("")),
          .since = moment(options, "since"),
          .until = moment(options, "until")};
}

}  // namespace box::cli
