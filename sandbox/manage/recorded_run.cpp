#include "sandbox/manage/recorded_run.hpp"

#include "audit/events.hpp"
#include "audit/read/log_file.hpp"
#include "audit/read/overview.hpp"
#include "audit/read/record.hpp"
#include "base/error.hpp"
#include "base/os/spelling.hpp"
#include "profiles/server.hpp"

namespace box::sandbox {
namespace {

namespace event = audit::event;

// Returns true for a refusal that no policy file would have changed.
bool is_beyond_policy(const audit::Record& denial) {
  const std::string rule = denial["rule"].text();
  if (rule == "network.address") return !policy::is_literal(denial["host"].text());
  return rule.starts_with("protocol.") || rule.starts_with("limit.") ||
         has({"audit", "server.down", "pin", "approval", "cancelled", "secret.mask", "network.tls",
              "network.unreadable", "network.cleartext"},
             rule);
}

// Returns the run's `start` record if it made a call or ran a command, and else an empty text.
std::string start_if_used(const Path& path) {
  audit::LogFile log(path);
  audit::Record start;
  if (!log.advance() || !start.read(log.line()) || !start.is(event::kStart)) return "";
  std::string line(start.line());
  if (start["exec"].is_true()) return line;
  for (audit::Record record; log.advance();) {
    if (!record.read(log.line())) continue;
    if (record.is(event::kCall) || (record.is(event::kDenied) && record["tool"])) return line;
  }
  return "";
}

// One old run on the bridge network would otherwise keep every later suggestion on that network.
bool are_comparable(json::View start, json::View other) {
  return start["server"].raw() == other["server"].raw() &&
         start["network"].equals("bridge") == other["network"].equals("bridge");
}

}  // namespace

Strings RecordedRun::ids_meant_by(const audit::Store& store, const std::string& typed) {
  const std::string newest = store.resolve(typed);
  if (audit::name_in_id(newest) != typed || newest == typed) return {newest};
  Strings ids;
  std::string newest_start;
  for (const std::string& id : store.runs_named(typed)) {
    const std::string start = start_if_used(store.path_of(id));
    if (start.empty()) continue;
    if (ids.empty()) newest_start = start;
    if (are_comparable(json::View(start), json::View(newest_start))) ids.push_back(id);
  }
  if (ids.empty()) {
    throw UsageError("no run of '" + typed +
                     "' has made a call yet; use the server from your client, then try again");
  }
  return ids;
}

RecordedRun RecordedRun::read(const audit::Store& store, const std::string& id) {
  RecordedRun run;
  audit::LogFile log(store.path_of(id));
  for (audit::Record record; log.advance();) {
    if (!record.read(log.line())) continue;
    if (record.is(event::kStart)) run.start = record.line();
    if (record.is(event::kTools)) append(run.hinted_read_only, record["read_only"].texts());
    const bool allowed =
        record.is(event::kCall) || record.is(event::kEgress) || record.is(event::kHttp);
    if (!allowed && (!record.is(event::kDenied) || is_beyond_policy(record))) continue;
    const std::string target = record["tool"].text() + record["uri"].text() +
                               record["name"].text() + record["path"].text();
    if (target.empty() && !record["host"]) continue;
    run.attempts.push_back(
        {parse_timestamp(record["time"].text()).value_or(Timestamp()),
         record["websocket"] ? policy::kWebSocketMethod : record["method"].text(), target,
         std::string(record["arguments"].raw()), record["host"].text(),
         static_cast<uint16_t>(record["port"].count().value_or(0)),
         record["proxy"] ? "" : record["address"].text(), allowed});
  }
  if (run.start.empty())
    throw Failure("the log of " + id + " has no readable start; 'mcp-box logs " + id +
                  "' shows the rest");
  return run;
}

std::optional<config::Owner> owner_in(json::View start) {
  try {
    return config::Owner{profiles::Server::named(start["server"].text()).identity,
                         start["name"].text(), audit::workspace_in(start["mounts"]),
                         start["project"].text()};
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

void RecordedRun::fill_in(policy::Policy& policy) const {
  const json::View record(start);
  const auto server = profiles::Server::named(record["server"].text());
  policy.tools.reading_tools = server.reading_tools.value_or(hinted_read_only);
  policy.network.settle_mode(server.network);
  const std::string workspace = audit::workspace_in(record["mounts"]);
  for (const json::Item& mount : record["mounts"].items()) {
    if (has_other_spellings(mount.value["source"].text())) policy.paths.ignores_case = true;
    if (mount.value["source"].equals(workspace))
      policy.paths.workspace_aliases.push_back(mount.value["target"].text());
  }
}

}  // namespace box::sandbox
