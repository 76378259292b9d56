#include "audit/view/query.hpp"

#include "audit/events.hpp"

namespace box::audit {
namespace {

constexpr size_t kBatchRecords = 2000;

}  // namespace

bool Query::wants(const LogFile& log) {
  if (outlets_.summary != nullptr) return true;
  // Most rows take marks from several records.
  const bool alone = !outlets_.on_rows || (filter_.denied && !filter_.errors && !filter_.tool &&
                                           !filter_.host && filter_.text.empty());
  return !alone || filter_.may_pass(log);
}

void Query::record(const Record& record) {
  const Filter::Marks marks = filter_.marks_of(record);
  const bool passes = marks == Filter::kAll && filter_.in_time(record["time"].text());
  if (outlets_.on_record && passes) outlets_.on_record(record);
  if (outlets_.summary != nullptr) outlets_.summary->add(record, passes);
  if (!outlets_.on_rows) return;
  timeline_.add(record, marks);
  if (++records_ % kBatchRecords == 0) flush(Timeline::kWaitForAll);
}

void Query::unfinished(const std::string& sandbox, const std::string& time) {
  if (outlets_.on_rows) timeline_.add_unfinished(sandbox, time, filter_.marks_of(Record()));
}

void Query::flush(std::string_view cutoff) {
  if (!outlets_.on_rows) return;
  std::vector<Row> rows = timeline_.take(cutoff);
  std::vector<Row> chosen;
  for (size_t first = 0, end = 0; first < rows.size(); first = end) {
    // A call's connections share its tool and arguments, and the call shares their hosts.
    Row& call = rows[first];
    // No record says so of a call that was open when mcp-box was killed.
    if (filter_.errors && call.outcome == "lost") call.marks |= Filter::kTrouble;
    const Filter::Marks shared = call.marks & (Filter::kTool | Filter::kText);
    for (end = first + 1; end < rows.size() && rows[end].nested; ++end) {
      rows[end].marks |= shared;
      if (rows[end].event == event::kChanges) rows[end].marks |= call.marks & Filter::kTrouble;
      if (filter_.host && rows[end].marks == Filter::kAll) call.marks |= Filter::kHost;
    }
    const bool call_is_shown = call.marks == Filter::kAll && filter_.in_time(call.time);
    for (size_t at = first; at < end; ++at) {
      if (rows[at].marks != Filter::kAll || !filter_.in_time(rows[at].time)) continue;
      rows[at].nested = rows[at].nested && call_is_shown;
      chosen.push_back(std::move(rows[at]));
    }
  }
  outlets_.on_rows(std::move(chosen));
}

std::vector<Summary::Table> summarize(const Strings& paths, Filter filter,
                                      Summary::Grouping grouping, Query::Warn warn,
                                      Query::OnRows on_rows) {
  Summary summary(grouping);
  Query query(std::move(filter), {.keeps_records = true},
              {.on_rows = std::move(on_rows), .summary = &summary, .warn = std::move(warn)});
  Reader reader(query);
  for (const std::string& path : paths) reader.add(path);
  reader.read();
  query.flush(Timeline::kWaitForNone);
  return summary.tables();
}

}  // namespace box::audit
