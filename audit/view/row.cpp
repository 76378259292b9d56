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

void describe_request(const Record& record, Row& row) {
  row.what = record["tool"] ? record["tool"].text() : record["method"].text();
  if (row.what.empty()) row.what = "(unreadable)";
  Strings parts{record["uri"].text(), record["name"].text(), in_short(record["arguments"]),
                record["excerpt"].text()};
  for (const json::Item& member : record["cut"]["members"].items()) {
    parts.push_back(fmt::format("{}={}…", member.key.text(), member.value.raw()));
  }
  std::erase(parts, "");
  row.detail = join(parts, " ");
}

void describe_connection(const Record& record, Row& row) {
  row.what = record["port"] ? "(connect)" : "(resolve)";
  row.detail = record[record["host"] ? "host" : "reason"].text();
  if (record["port"]) row.detail.append(":").append(record["port"].raw());
}

std::string describe_transfer(const Record& record) {
  return fmt::format(", {} out, {} in", format_size(record["sent"].count().value_or(0)),
                     format_size(record["received"].count().value_or(0)));
}

std::string describe_flood(const Record& record) {
  if (!record["host"])
    return fmt::format("{} more '{}' records", record["count"].raw(), record["of"].text());
  return fmt::format("{} more to {}:{}{}", record["count"].raw(), record["host"].text(),
                     record["port"].raw(), describe_transfer(record));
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

}  // namespace

void Row::take_end(const Record& end) {
  outcome = end["outcome"].text();
  if (end["exit_code"]) outcome = fmt::format("exit {}", end["exit_code"].raw());
  if (end.is(event::kEgressEnd)) {
    outcome = end["error"] ? "error" : "ok";
    detail += describe_transfer(end);
    if (end["error"]) detail += ": " + end["error"].text();
  }
  remark = format_milliseconds(parse_decimal(end["ms"].raw()).value_or(0));
  tone = end.tells_of_error() ? Tone::failed : Tone::plain;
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

Row plain_row_of(const Record& record) {
  return {.time = record["time"].text(),
          .sandbox = record["sandbox"].text(),
          .what = "(" + record["event"].text() + ")",
          .detail = std::string(head(join(whole_details(record), ", "), kShortBytes)),
          .tone = Row::Tone::quiet};
}

std::optional<Row> row_of(const Record& record) {
  Row row{.time = record["time"].text(), .sandbox = record["sandbox"].text()};
  if (record.is(event::kCall)) {
    describe_request(record, row);
    row.outcome = record["id"].is_null() ? "sent" : "open";
  } else if (record.is(event::kEgress) || record.is(event::kEgressEnd)) {
    describe_connection(record, row);
    row.outcome = "open";
    if (record.is(event::kEgressEnd)) row.take_end(record);
  } else if (record.is(event::kDenied)) {
    record["host"] || record["count"] ? describe_connection(record, row)
                                      : describe_request(record, row);
    row.outcome = "DENIED";
    row.remark = record["rule"].text();
    row.tone = Row::Tone::denied;
  } else if (record.is(event::kResult) || record.is(event::kLateReply)) {
    row.what = record["tool"].text();
    row.detail = record.is(event::kResult) ? fmt::format("(end of call {})", record["id"].raw())
                                           : "(late reply, not passed on)";
    row.take_end(record);
  } else if (record.is(event::kApproval)) {
    row.what = "(approval)";
    row.detail = record["tool"].text();
    row.outcome = record["answer"].text();
    row.remark = record["rule"].text();
  } else if (record.is(event::kWorkspace)) {
    row.what = "(workspace)";
    row.detail = record["path"].text();
    row.outcome = record["change"].text();
    row.tone = Row::Tone::failed;
  } else if (record.is(event::kTools) && !describe_differences(record).empty()) {
    row.what = record["kind"] ? "(" + record["kind"].text() + ")" : "(tools)";
    row.detail = describe_differences(record);
    row.outcome = record["blocked"].is_true() ? "BLOCKED" : "warning";
    row.remark = "pin";
    row.tone = record["blocked"].is_true() ? Row::Tone::denied : Row::Tone::failed;
  } else if (record.is(event::kFlood)) {
    row.what = "(flood)";
    row.detail = describe_flood(record);
    row.outcome = "counted";
    row.tone = Row::Tone::quiet;
  } else if (record.is(event::kRestart)) {
    row.what = "(restart)";
    row.detail = record["reason"].text();
    row.outcome = fmt::format("crash {}", record["attempt"].raw());
    row.tone = Row::Tone::failed;
  } else if (record.is(event::kOutdated)) {
    row.what = "(outdated)";
    row.detail = "the remembered answer to " + record["method"].text();
    row.tone = Row::Tone::quiet;
  } else if (record.is(event::kStart)) {
    row.what = "(start)";
    row.detail = describe_start(record);
    row.tone = Row::Tone::quiet;
  } else if (record.is(event::kStop)) {
    row.what = "(stop)";
    row.detail = record["reason"].text();
    if (record["dropped"])
      row.detail.insert(0,
                        fmt::format("{} RECORDS LOST to a full disk; ", record["dropped"].raw()));
    row.outcome = fmt::format("exit {}", record["status"].raw());
    row.tone = record.tells_of_error() ? Row::Tone::failed : Row::Tone::quiet;
  } else {
    return std::nullopt;
  }
  if (record["cut"].is_true()) row.detail.insert(0, "(record cut) ");
  return row;
}

}  // namespace box::audit
