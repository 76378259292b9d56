#include "audit/view/row.hpp"

#include <fmt/format.h>

#include "audit/events.hpp"
#include "audit/read/overview.hpp"
#include "base/text/units.hpp"

namespace box::audit {
namespace {

constexpr size_t kShortBytes = 512;

std::string in_short(json::View arguments) {
  if (!arguments.is_object()) return std::string(head(arguments.raw(), kShortBytes));
  std::string text;
  for (const auto& [key, value] : arguments.items()) {
    if (text.size() > kShortBytes) break;
    text +=
        fmt::format("{}{}={}", text.empty() ? "" : " ", key.text(), head(value.raw(), kShortBytes));
  }
  return text;
}

Row request_row(const Record& record) {
  const std::string name = record[record["tool"] ? "tool" : "method"].text();
  Strings parts{record["uri"].text(), record["name"].text(), in_short(record["arguments"]),
                record["excerpt"].text()};
  for (const json::Item& member : record["cut"]["members"].items())
    parts.push_back(fmt::format("{}={}…", member.key.text(), member.value.raw()));
  std::erase(parts, "");
  return {name.empty() ? "(unreadable)" : name, join(parts, " ")};
}

std::string host_and_port(const Record& record) {
  std::string host = record["host"].text();
  if (!record["port"]) return host;
  return fmt::format("{}:{}", contains(host, ":") ? "[" + host + "]" : host, record["port"].raw());
}

// A request to port 443 or 80 is shown as its URL would have it.
std::string describe_request(const Record& record) {
  const uint64_t port = record["port"].count().value_or(0);
  return fmt::format("{} {}{}", record["websocket"] ? "WEBSOCKET" : record["method"].text(),
                     port == 443 || port == 80 ? record["host"].text() : host_and_port(record),
                     record["path"].text());
}

Row http_row(const Record& record) {
  const std::string error = record["error"] ? ": " + record["error"].text() : "";
  return {"(http)", describe_request(record) + error,
          std::string(record["status"] ? record["status"].raw() : "error"),
          format_milliseconds(parse_decimal(record["ms"].raw()).value_or(0)),
          record.is_failure() ? Row::Tone::failed : Row::Tone::plain};
}

Row connection_row(const Record& record) {
  if (record["method"]) return {"(http)", describe_request(record)};
  const std::string host = record[record["host"] ? "host" : "reason"].text();
  if (record["query"]) return {"(resolve)", record["query"].text()};
  if (!record["port"]) return {"(resolve)", host};
  return {"(connect)", host_and_port(record)};
}

std::string describe_transfer(const Record& record) {
  return fmt::format(", {} out, {} in", format_size(record["sent"].count().value_or(0)),
                     format_size(record["received"].count().value_or(0)));
}

std::string describe_flood(const Record& record) {
  if (!record["host"])
    return fmt::format("{} more '{}' records", record["count"].raw(), record["of"].text());
  if (record["method"])
    return fmt::format("{} more of {}", record["count"].raw(), describe_request(record));
  return fmt::format("{} more to {}{}", record["count"].raw(), host_and_port(record),
                     describe_transfer(record));
}

std::string describe_differences(const Record& record) {
  Strings parts;
  if (record["instructions_changed"].is_true()) parts.emplace_back("changed: the instructions");
  for (const std::string key : {"changed", "added", "invisible"}) {
    if (const Strings names = record[key].texts(); !names.empty())
      parts.push_back(key + ": " + join(names, ", "));
  }
  if (record["unchecked"]) parts.push_back("not checked: " + record["unchecked"].text());
  if (record["more"] && !parts.empty())
    parts.push_back(fmt::format("{} names left out", record["more"].raw()));
  return join(parts, "; ");
}

std::string describe_start(const Record& record) {
  Strings parts{record["server"].text()};
  append(parts, record["args"].texts());
  const std::string workspace = workspace_in(record["mounts"]);
  return shell_line(parts) + ", network " + record["network"].text() +
         (workspace.empty() ? "" : ", in " + workspace);
}

// Returns a row that is named after its event.
Row notice_row(const Record& record, std::string detail, std::string outcome = "",
               Row::Tone tone = Row::Tone::quiet) {
  return {"(" + record["event"].text() + ")", std::move(detail), std::move(outcome), "", tone};
}

std::optional<Row> row_by_event(const Record& record) {
  using enum Row::Tone;
  const auto text = [&](std::string_view key) { return record[key].text(); };
  const auto spelled = [&](std::string_view key) { return std::string(record[key].raw()); };
  if (record.is(event::kCall)) {
    Row row = request_row(record);
    row.outcome = record["id"].is_null() ? "sent" : "open";
    return row;
  }
  if (record.is(event::kEgress) || record.is(event::kEgressEnd)) {
    Row row = connection_row(record);
    row.outcome = "open";
    if (record.is(event::kEgressEnd)) row.take_end(record);
    return row;
  }
  if (record.is(event::kHttp)) return http_row(record);
  if (record.is(event::kResult) || record.is(event::kLateReply)) {
    Row row{text("tool"), record.is(event::kResult) ? "(end of call " + spelled("id") + ")"
                                                    : "(late reply, not passed on)"};
    row.take_end(record);
    return row;
  }
  if (record.is(event::kDenied)) {
    const Row row =
        record["host"] || record["count"] ? connection_row(record) : request_row(record);
    return Row{row.what, row.detail, "DENIED", text("rule"), denied};
  }
  if (record.is(event::kTools) && !describe_differences(record).empty()) {
    const bool blocked = record["blocked"].is_true();
    return Row{record["kind"] ? "(" + text("kind") + ")" : "(tools)", describe_differences(record),
               blocked ? "BLOCKED" : "warning", "pin", blocked ? denied : failed};
  }
  if (record.is(event::kApproval)) {
    const bool lasts = record["scope"] && !record["scope"].equals("once");
    return Row{"(approval)",
               (record["host"] ? host_and_port(record) : text("tool")) +
                   (!lasts                          ? ""
                    : record["scope"].equals("run") ? ", for this run"
                                                    : ", for good"),
               text("answer"), text("rule")};
  }
  if (record.is(event::kGrant)) return notice_row(record, host_and_port(record), text("change"));
  if (record.is(event::kIngress))
    return notice_row(
        record, fmt::format("your port {} to the box's {}", spelled("host_port"), spelled("port")));
  if (record.is(event::kWorkspace)) return notice_row(record, text("path"), text("change"), failed);
  if (record.is(event::kFlood)) return notice_row(record, describe_flood(record), "counted");
  if (record.is(event::kRestart))
    return notice_row(record, text("reason"), "crash " + spelled("attempt"), failed);
  if (record.is(event::kOutdated))
    return notice_row(record, "the remembered answer to " + text("method"));
  if (record.is(event::kClient)) return notice_row(record, text("name") + " " + text("version"));
  if (record.is(event::kStart)) return notice_row(record, describe_start(record));
  if (!record.is(event::kStop)) return std::nullopt;
  const std::string lost =
      record["dropped"] ? spelled("dropped") + " RECORDS LOST to a full disk; " : "";
  return notice_row(record, lost + text("reason"), "exit " + spelled("status"),
                    record.is_failure() ? failed : quiet);
}

}  // namespace

void Row::take_end(const Record& end) {
  outcome = end["outcome"].text();
  result = end["text"].text() + (end["text_cut"] ? "…" : "");
  if (end["exit_code"]) outcome = fmt::format("exit {}", end["exit_code"].raw());
  if (end.is(event::kEgressEnd)) {
    outcome = end["error"] ? "error" : "ok";
    detail += describe_transfer(end);
    if (end["error"]) detail += ": " + end["error"].text();
  }
  remark = format_milliseconds(parse_decimal(end["ms"].raw()).value_or(0));
  tone = end.is_failure() ? Tone::failed : Tone::plain;
}

Strings whole_details(const Record& record) {
  Strings lines;
  for (const auto& [key, value] : json::View(record.line()).items()) {
    const std::string name = key.text();
    if (has({"v", "seq", "time", "sandbox", "event", "prev", "id", "method", "tool", "rule"}, name))
      continue;
    lines.push_back(fmt::format("{}: {}", name, value.plain()));
  }
  return lines;
}

std::optional<Row> row_of(const Record& record, bool every_event) {
  std::optional<Row> row = row_by_event(record);
  if (row && record["cut"].is_true()) row->detail.insert(0, "(record cut) ");
  if (!row && every_event)
    row = notice_row(record, std::string(head(join(whole_details(record), ", "), kShortBytes)));
  if (!row) return row;
  row->time = record["time"].text();
  row->sandbox = record["sandbox"].text();
  row->event = record["event"].text();
  return row;
}

std::vector<Row> rows_of_changes(const Record& record, size_t most) {
  const std::string call(record["call"].raw());
  const Row blank{.what = "(file)",
                  .remark = call.empty() ? "" : "call " + call,
                  .time = record["time"].text(),
                  .sandbox = record["sandbox"].text(),
                  .event = std::string(event::kChanges)};
  std::vector<Row> rows;
  uint64_t more = 0;
  // What is gone matters most.
  for (const char* kind : {"deleted", "changed", "added"}) {
    more += record["more"][kind].count().value_or(0);
    for (std::string& path : record[kind].texts()) {
      if (rows.size() == most) {
        ++more;
        continue;
      }
      rows.push_back(blank);
      rows.back().detail = std::move(path);
      rows.back().outcome = kind;
    }
  }
  if (more == 0) return rows;
  rows.push_back(blank);
  rows.back().detail = fmt::format("{} more, which 'mcp-box diff --stat' lists", more);
  rows.back().tone = Row::Tone::quiet;
  return rows;
}

}  // namespace box::audit
