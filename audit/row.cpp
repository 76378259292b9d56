#include "audit/row.hpp"

#include <fmt/format.h>

#include "audit/overview.hpp"
#include "base/units.hpp"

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
  Words parts{record["uri"].text(), record["name"].text(), in_short(record["arguments"]),
              record["excerpt"].text()};
  for (const json::Item& member : record["cut"]["members"].items()) {
    parts.push_back(fmt::format("{}={}…", member.key.text(), member.value.raw()));
  }
  std::erase(parts, "");
  row.detail = join(parts, " ");
}

std::string describe_start(const Record& record) {
  Words parts{record["server"].text()};
  append(parts, record["args"].texts());
  const std::string workspace = workspace_in(record["mounts"]);
  return shell_line(parts) + ", network " + record["network"].text() +
         (workspace.empty() ? "" : ", in " + workspace);
}

}  // namespace

void Row::take_outcome(const Record& result) {
  outcome = result["outcome"].text();
  remark = format_milliseconds(parse_decimal(result["ms"].raw()).value_or(0));
  tone = outcome == "error" || outcome == "lost" ? Tone::failed : Tone::plain;
}

std::optional<Row> row_of(const Record& record) {
  Row row{.time = record["time"].text(), .sandbox = record["sandbox"].text()};
  if (record.is("call")) {
    describe_request(record, row);
    row.outcome = record["id"].is_null() ? "sent" : "open";
  } else if (record.is("denied")) {
    describe_request(record, row);
    row.outcome = "DENIED";
    row.remark = record["rule"].text();
    row.tone = Row::Tone::denied;
  } else if (record.is("result") || record.is("late_reply")) {
    row.what = record["tool"].text();
    row.detail = record.is("result") ? fmt::format("(end of call {})", record["id"].raw())
                                     : "(late reply, not passed on)";
    row.take_outcome(record);
  } else if (record.is("start")) {
    row.what = "(start)";
    row.detail = describe_start(record);
    row.tone = Row::Tone::quiet;
  } else if (record.is("stop")) {
    row.what = "(stop)";
    row.detail = record["reason"].text();
    row.outcome = fmt::format("exit {}", record["status"].raw());
    row.tone = record["status"].count() == 0U ? Row::Tone::quiet : Row::Tone::failed;
  } else {
    return std::nullopt;
  }
  return row;
}

}  // namespace box::audit
