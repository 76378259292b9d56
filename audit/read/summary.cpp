#include "audit/read/summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "audit/events.hpp"
#include "base/text/units.hpp"

namespace box::audit {
namespace {

constexpr size_t kMostUnansweredCalls = 1000;

// By nearest rank.
template <typename Number>
std::string percentile(std::vector<Number>& values, size_t rank) {
  if (values.empty()) return "";
  const auto place = values.begin() + static_cast<ptrdiff_t>((values.size() * rank + 99) / 100 - 1);
  std::nth_element(values.begin(), place, values.end());
  return fmt::to_string(*place);
}

std::string name_in(const Record& record) {
  return record[record["tool"] ? "tool" : "method"].text();
}

}  // namespace

void Summary::add(const Record& record, bool counted) {
  const std::string sandbox = record["sandbox"].text();
  std::string& server = servers_.try_emplace(sandbox, sandbox).first->second;
  if (record.is(event::kStart))
    server = record[grouping_ == Grouping::name ? "name" : "server"].text();
  if (record.is(event::kCall)) used_.emplace(server, record["tool"].text());
  // A list of prompts or resource templates has a `kind`.
  if (record.is(event::kTools) && !record["kind"]) {
    for (const std::string& name : record["names"].texts()) offered_.emplace(server, name);
  }
  if (record.is(event::kCall) && !record["id"].is_null()) {
    open_calls_[{sandbox, std::string(record["seq"].raw())}] = {name_in(record), counted};
  }
  if (record.is(event::kResult)) {
    count_result(record, server, counted);
  } else if (record.is(event::kChanges)) {
    count_changes(record, server, counted);
  } else if (counted) {
    count(record, server);
  }
  if (record.is(event::kStop)) servers_.erase(sandbox);
}

void Summary::count(const Record& record, const std::string& server) {
  const bool denied = record.is(event::kDenied);
  if (record.is(event::kGrant)) return;
  // An approval that ends in a denial is one firing. For a host, the denial is what is counted.
  if (record["host"] && record.is(event::kApproval) && !record["answer"].equals("accept")) return;
  if ((denied && !record["approval"]) || record.is(event::kApproval))
    rules_[{server, record["rule"].text()}] += record["count"].count().value_or(1);
  if (record["host"]) {
    Host& host = hosts_[{server, record["host"].text() + (record["port"] ? ":" : "") +
                                     std::string(record["port"].raw())}];
    host.connections += record.is(event::kEgress) ? 1 : 0;
    if (record["of"].equals(event::kEgress))
      host.connections += record["count"].count().value_or(0);
    host.denials += denied ? 1 : 0;
    host.sent += record["sent"].count().value_or(0);
    host.received += record["received"].count().value_or(0);
    return;
  }
  const std::string name = name_in(record);
  if (!name.empty() && record.is(event::kCall)) ++tools_[{server, name}].calls;
  if (!name.empty() && denied) ++tools_[{server, name}].denials;
}

void Summary::count_result(const Record& result, const std::string& server, bool counted) {
  const auto call =
      open_calls_.extract({result["sandbox"].text(), std::string(result["call"].raw())});
  const bool call_was_counted = call && call.mapped().second;
  if (call && !result["outcome"].equals("ok")) {
    if (unanswered_calls_.size() == kMostUnansweredCalls) unanswered_calls_.clear();
    unanswered_calls_[call.key()] = {call.mapped().first, call_was_counted || counted};
  }
  const auto files =
      call ? files_of_open_calls_.extract(call.key()) : decltype(files_)::node_type();
  if (!counted && !call_was_counted) return;
  for (const auto& [path, times] : files ? files.mapped() : Files()) {
    auto& total = files_[{server, call.mapped().first}][path];
    std::ranges::transform(total, times, total.begin(), std::plus());
  }
  Tool& tool = tools_[{server, call ? call.mapped().first : name_in(result)}];
  tool.calls += call_was_counted ? 0 : 1;
  tool.errors += result.is_failure() ? 1 : 0;
  tool.milliseconds.push_back(static_cast<float>(parse_decimal(result["ms"].raw()).value_or(0)));
  tool.bytes.push_back(static_cast<uint32_t>(result["bytes"].count().value_or(0)));
  tool.all_bytes += tool.bytes.back();
}

void Summary::count_changes(const Record& changes, const std::string& server, bool counted) {
  const Key key{changes["sandbox"].text(), std::string(changes["call"].raw())};
  std::pair<std::string, bool> call{changes["call"] ? "" : "(command)", false};
  for (const auto* calls : {&unanswered_calls_, &open_calls_}) {
    if (calls->contains(key)) call = calls->at(key);
  }
  const bool counts_now = counted || call.second;
  if (!counts_now && !open_calls_.contains(key)) return;
  Files& files = counts_now ? files_[{server, call.first}] : files_of_open_calls_[key];
  constexpr std::array kLists{"added", "changed", "deleted"};
  for (size_t list = 0; list < kLists.size(); ++list) {
    for (const std::string& path : changes[kLists[list]].texts()) ++files[path][list];
    if (const auto more = changes["more"][kLists[list]].count())
      files["(not listed)"][list] += *more;
  }
}

std::vector<Summary::Table> Summary::tables() {
  using std::to_string;
  const std::string group = grouping_ == Grouping::name ? "name" : "server";
  Table tools{"tool",
              "Calls",
              {group, "tool", "calls", "errors", "denials", "p50_ms", "p95_ms", "p50_bytes",
               "p95_bytes", "bytes"}};
  for (auto& [key, tool] : tools_) {
    tools.rows.push_back({key.first, key.second, to_string(tool.calls), to_string(tool.errors),
                          to_string(tool.denials), percentile(tool.milliseconds, 50),
                          percentile(tool.milliseconds, 95), percentile(tool.bytes, 50),
                          percentile(tool.bytes, 95), to_string(tool.all_bytes)});
  }
  Table files{"file",
              "Files that calls changed",
              {group, "tool", "path", "added", "changed", "deleted"},
              3};
  for (const auto& [key, paths] : files_) {
    for (const auto& [path, times] : paths) {
      files.rows.push_back({key.first, key.second, path, to_string(times[0]), to_string(times[1]),
                            to_string(times[2])});
    }
  }
  Table hosts{"host", "Hosts", {group, "host", "connections", "denials", "sent", "received"}};
  for (const auto& [key, host] : hosts_) {
    hosts.rows.push_back({key.first, key.second, to_string(host.connections),
                          to_string(host.denials), to_string(host.sent), to_string(host.received)});
  }
  Table rules{"rule", "Rules that fired", {group, "rule", "times"}};
  for (const auto& [key, times] : rules_)
    rules.rows.push_back({key.first, key.second, to_string(times)});
  Table unused{"unused", "Offered but never used", {group, "tool"}};
  for (const Key& key : offered_) {
    if (!used_.contains(key)) unused.rows.push_back({key.first, key.second});
  }
  return {tools, files, hosts, rules, unused};
}

}  // namespace box::audit
