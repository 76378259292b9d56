#include "audit/view/timeline.hpp"

#include <utility>

#include <fmt/format.h>

#include "audit/events.hpp"

namespace box::audit {
namespace {

constexpr size_t kMaxWaitingRows = 10'000;
constexpr size_t kListedFiles = 10;
constexpr size_t kShownResultBytes = 100;

std::string key_of(const Record& record, json::View seq) {
  return std::string(record["sandbox"].raw()).append(seq.raw());
}

}  // namespace

// Under the newest of the calls that were open, after any that are there already.
Timeline::Position Timeline::place_for(const Record& record, Row& row) {
  json::View newest;
  size_t count = 0;
  for (const json::Item& call : record["calls"].items()) {
    newest = call.value;
    ++count;
  }
  const auto parent = count > 0 ? by_key_.find(key_of(record, newest)) : by_key_.end();
  if (parent == by_key_.end()) return entries_.end();
  row.nested = true;
  if (count > 1) row.detail += fmt::format(" (one of {} open calls)", count);
  auto place = std::next(parent->second);
  while (place != entries_.end() && place->row.nested) ++place;
  return place;
}

void Timeline::add(const Record& record, unsigned marks) {
  const auto credit = [&](Row& row) {
    row.marks |= marks;
    if (style_.keeps_records) row.records.emplace_back(record.line());
  };
  if (const bool result = record.is(event::kResult); result || record.is(event::kEgressEnd)) {
    const auto begun = by_key_.find(key_of(record, record[result ? "call" : "egress"]));
    if (begun != by_key_.end()) {
      begun->second->row.take_end(record);
      credit(begun->second->row);
      show_result(begun->second->row);
      begun->second->open = false;
      return;
    }
    if (style_.starts_midway) return;
  }
  if (record.is(event::kChanges)) return add_changes(record, marks);
  std::optional<Row> row = row_of(record, style_.every_event);
  if (!row) return;
  credit(*row);
  if (style_.verbose) row->more = whole_details(record);
  show_result(*row);
  const auto place = place_for(record, *row);
  const auto entry = entries_.insert(place, {std::move(*row)});
  if (record.is(event::kEgress) || (record.is(event::kCall) && !record["id"].is_null())) {
    std::string key = key_of(record, record["seq"]);
    entry->open = by_key_.emplace(key, entry).second;
    if (entry->open) entry->key = std::move(key);
  }
}

void Timeline::show_result(Row& row) const {
  if (row.result.empty() || style_.keeps_records) return;
  const std::string text = std::exchange(row.result, {});
  if (style_.verbose) {
    for (const std::string& line : split(text, '\n')) row.more.push_back("→ " + line);
    return;
  }
  const std::string line = replace_all(head(trim(text), kShownResultBytes), "\n", " ");
  row.more.push_back("→ " + line + (line.size() < trim(text).size() ? "…" : ""));
}

void Timeline::add_changes(const Record& record, unsigned marks) {
  const bool shows_all = style_.verbose || style_.keeps_records || style_.every_event;
  std::vector<Row> rows = rows_of_changes(record, shows_all ? SIZE_MAX : kListedFiles);
  if (rows.empty()) return;
  if (style_.keeps_records) rows[0].records.emplace_back(record.line());
  const auto place = place_for(record, rows[0]);
  const bool is_nested = rows[0].nested;
  for (Row& row : rows) {
    row.marks = marks;
    row.nested = is_nested;
    entries_.insert(place, {std::move(row)});
  }
}

void Timeline::add_unfinished(const std::string& sandbox, const std::string& time, unsigned marks) {
  for (Entry& entry : entries_) {
    if (!entry.open || entry.row.sandbox != sandbox) continue;
    entry.row.outcome = "lost";
    entry.row.tone = Row::Tone::failed;
    entry.open = false;
  }
  Row row{"(stop)", "no record of its end; mcp-box was killed", "", "", Row::Tone::quiet, time,
          sandbox};
  row.marks = marks;
  entries_.push_back({std::move(row)});
}

std::vector<Row> Timeline::take(std::string_view cutoff) {
  style_.starts_midway = style_.starts_midway && cutoff != kWaitForNone;
  std::vector<Row> rows;
  for (; !entries_.empty(); entries_.pop_front()) {
    Entry& first = entries_.front();
    if (first.open && entries_.size() <= kMaxWaitingRows && first.row.time > cutoff) break;
    by_key_.erase(first.key);
    rows.push_back(std::move(first.row));
  }
  return rows;
}

}  // namespace box::audit
