#include "audit/read/filter.hpp"

#include "audit/events.hpp"

namespace box::audit {
namespace {

// In what was logged, not in our keys or hashes.
bool mentions(json::View value, const std::string& text) {
  if (!value.is_object() && !value.is_array()) return contains(lower(value.plain()), text);
  for (const json::Item& item : value.items()) {
    if (mentions(item.key, text) || mentions(item.value, text)) return true;
  }
  return false;
}

bool mentions(const Record& record, const std::string& text) {
  if (!contains(record.line(), "\\") && !contains(lower(record.line()), text)) return false;
  for (const auto& [key, value] : json::View(record.line()).items()) {
    if (!key.equals("prev") && !key.equals("time") && (!value.is_number() || key.equals("port")) &&
        mentions(value, text))
      return true;
  }
  return false;
}

}  // namespace

Filter::Marks Filter::marks_of(const Record& record) const {
  const auto passes = [&](const NameTest& test, std::string_view key) {
    return !test || (record[key] && test(record[key].text()));
  };
  Marks marks = 0;
  if (passes(tool, "tool")) marks |= kTool;
  if (passes(host, "host")) marks |= kHost;
  if (events.empty() || has(events, record["event"].text())) marks |= kEvent;
  if ((!denied && !errors) || (denied && record.is(event::kDenied)) ||
      (errors && record.is_failure()))
    marks |= kTrouble;
  if (text.empty() || mentions(record, text)) marks |= kText;
  return marks;
}

bool Filter::may_pass(const LogFile& log) const {
  const std::string_view line = log.line().text;
  if (!line.starts_with(R"({"v":)") || !line.ends_with("\"}"))
    return true;  // Damage is to be seen.
  const std::string_view event = log.event();
  if (!in_time(log.time()) || (!events.empty() && !has(events, event)) ||
      (denied && !errors && event != event::kDenied))
    return false;
  if (!tool) return true;
  // A record's own `tool` comes before any in its arguments.
  constexpr std::string_view kKey = R"("tool":)";
  const size_t at = line.find(kKey);
  return at != std::string_view::npos &&
         tool(json::first_value(line.substr(at + kKey.size())).text());
}

}  // namespace box::audit
