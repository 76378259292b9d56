#include "sandbox/manage/stop.hpp"

#include <fmt/format.h>

#include <thread>

#include "audit/store.hpp"
#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "sandbox/runtime/stop_request.hpp"

namespace box::sandbox {

void stop_sandboxes(const Strings& names,
                    const std::function<void(const std::string& id)>& on_stopped) {
  constexpr std::chrono::seconds kLimit{30};
  const Instant deadline = now() + kLimit;
  const audit::Store store(state_folder());
  Strings waiting = names.empty() ? store.ids() : Strings();
  for (const std::string& typed : names) {
    std::string id = store.resolve(typed);
    if (!store.is_live(id)) say(id + " has ended already");
    if (!has(waiting, id)) waiting.push_back(std::move(id));
  }
  std::erase_if(waiting, [&](const std::string& id) { return !store.is_live(id); });
  Strings unasked = waiting;
  while (!waiting.empty() && now() < deadline) {
    // One that has only just started may not be listening yet.
    std::erase_if(unasked, request_stop);
    std::this_thread::sleep_for(Milliseconds(20));
    std::erase_if(waiting, [&](const std::string& id) {
      const bool ended = !store.is_live(id);
      if (ended) on_stopped(id);
      return ended;
    });
  }
  if (waiting.empty()) return;
  throw Failure(fmt::format("{} did not stop in {} s; end its client, then run 'mcp-box prune'",
                            join(waiting, ", "), kLimit.count()));
}

}  // namespace box::sandbox
