#include "sandbox/manage/status.hpp"

#include <fmt/format.h>

#include <map>

#include "base/error.hpp"
#include "base/os/paths.hpp"

namespace box::sandbox {

std::string image_state(const std::string& image, const std::optional<Strings>& images) {
  if (!images) return "unknown";
  if (has(*images, image)) return "built";
  const std::string any_tag = image.substr(0, image.find(':') + 1);
  return contains(join(*images, " "), any_tag) ? "outdated" : "not built";
}

std::vector<Strings> list_sandboxes(bool all,
                                    const std::function<Strings(const audit::Overview&)>& row_of) {
  const audit::Store store(state_folder());
  std::multimap<std::string, Strings, std::greater<>> by_time;
  for (const std::string& id : store.ids()) {
    if (!all && !store.is_live(id)) continue;
    if (const auto run = audit::Overview::of(store, id, audit::Overview::Depth::ends))
      by_time.emplace(json::View(run->start)["time"].text(), row_of(*run));
  }
  std::vector<Strings> rows;
  rows.reserve(by_time.size());
  for (auto& [time, row] : by_time) rows.push_back(std::move(row));
  return rows;
}

Inspection inspect_sandbox(const std::string& typed, const launcher::BackendFactory& backends) {
  const audit::Store store(state_folder());
  const std::string id = store.resolve(typed);
  const auto run = audit::Overview::of(store, id, audit::Overview::Depth::whole);
  if (!run)
    throw Failure(
        fmt::format("the log of {0} has no readable start; 'mcp-box logs {0}' shows the rest", id));
  if (!run->live || run->launch.empty() || !run->exit.empty()) return {*run};
  const json::View launch(run->launch);
  return {*run, backends(launch["engine"].text())->inspect(json::View(run->start), launch)};
}

}  // namespace box::sandbox
