#include "audit/read/overview.hpp"

#include "audit/events.hpp"
#include "audit/read/log_file.hpp"
#include "audit/read/record.hpp"
#include "base/workspace.hpp"

namespace box::audit {

std::optional<Overview> Overview::of(const Store& store, const std::string& id, Depth depth) {
  Overview overview{.id = id, .live = store.is_live(id)};
  LogFile log(store.path_of(id));
  Record record;
  if (!log.advance() || !record.read(log.line()) || !record.is(event::kStart)) return std::nullopt;
  overview.start = record.line();
  if (depth == Depth::start) return overview;

  const json::PaddedString last(last_line(log.path()));
  if (record.read(last.view()) && record.is(event::kStop)) {
    overview.stop = record.line();
    overview.calls = record["calls"].count().value_or(0);
    overview.denials = record["denials"].count().value_or(0);
    if (depth == Depth::ends) return overview;
  }
  overview.calls = overview.denials = 0;
  while (log.advance()) {
    const std::string_view event = log.event();
    if (event == event::kCall) ++overview.calls;
    if (event == event::kDenied)
      overview.denials += record.read(log.line()) ? record["count"].count().value_or(1) : 1;
    if (event == event::kLaunch && record.read(log.line())) {
      overview.launch = record.line();
      overview.exit.clear();
    }
    if (event == event::kClient && record.read(log.line())) overview.client = record.line();
    if (event == event::kExit && record.read(log.line())) overview.exit = record.line();
  }
  return overview;
}

std::string workspace_in(json::View mounts) {
  for (const json::Item& mount : mounts.items()) {
    if (mount.value["target"].equals(kWorkspace)) return mount.value["source"].text();
  }
  return "";
}

}  // namespace box::audit
