#include "audit/timeline.hpp"

namespace box::audit {
namespace {

constexpr size_t kMaxWaitingRows = 10'000;

std::string key_of(const Record& record, std::string_view seq_field) {
  return std::string(record["sandbox"].raw()).append(record[seq_field].raw());
}

}  // namespace

void Timeline::add(const Record& record) {
  if (record.is("result")) {
    if (const auto call = open_.extract(key_of(record, "call"))) {
      call.mapped()->row.take_outcome(record);
      call.mapped()->open_key.clear();
      return;
    }
  }
  std::optional<Row> row = row_of(record);
  if (!row) return;
  Entry& entry = entries_.emplace_back(Entry{std::move(*row)});
  if (record.is("call") && !record["id"].is_null()) {
    std::string key = key_of(record, "seq");
    if (open_.emplace(key, &entry).second) entry.open_key = std::move(key);
  }
}

void Timeline::add_unfinished(const std::string& sandbox, const std::string& time) {
  std::erase_if(open_, [&](const auto& open) {
    Entry& entry = *open.second;
    if (entry.row.sandbox != sandbox) return false;
    entry.row.outcome = "lost";
    entry.row.tone = Row::Tone::failed;
    entry.open_key.clear();
    return true;
  });
  entries_.push_back({{.time = time,
                       .sandbox = sandbox,
                       .what = "(stop)",
                       .detail = "no record of its end; mcp-box was killed",
                       .tone = Row::Tone::quiet}});
}

std::vector<Row> Timeline::take(std::string_view patience_end) {
  std::vector<Row> rows;
  for (; !entries_.empty(); entries_.pop_front()) {
    Entry& first = entries_.front();
    const bool may_wait = entries_.size() <= kMaxWaitingRows && first.row.time > patience_end;
    if (!first.open_key.empty() && may_wait) break;
    open_.erase(first.open_key);
    rows.push_back(std::move(first.row));
  }
  return rows;
}

}  // namespace box::audit
