#include <fmt/format.h>

#include <thread>

#include "audit/store.hpp"
#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "cli/subcommand.hpp"
#include "sandbox/runtime/stop_request.hpp"

namespace box::cli {
namespace {

constexpr std::chrono::seconds kPatience{30};

Strings chosen_ids(const audit::Store& store, const Invocation& invocation) {
  if (invocation.options.has("all") != invocation.operands.empty()) {
    throw UsageError("name the sandboxes to stop, or give --all; 'mcp-box ps' lists them");
  }
  Strings ids;
  for (const std::string& typed : invocation.operands) {
    std::string id = store.resolve(typed);
    if (!store.is_live(id)) say(id + " has ended already");
    if (!has(ids, id)) ids.push_back(std::move(id));
  }
  if (ids.empty()) ids = store.ids();
  std::erase_if(ids, [&](const std::string& id) { return !store.is_live(id); });
  return ids;
}

int stop(const Invocation& invocation) {
  const audit::Store store(state_folder());
  const Instant deadline = now() + kPatience;
  Strings unasked = chosen_ids(store, invocation);
  Strings waiting = unasked;
  while (!waiting.empty() && now() < deadline) {
    // One that has only just started may not be listening yet.
    std::erase_if(unasked, sandbox::request_stop);
    std::this_thread::sleep_for(Milliseconds(20));
    std::erase_if(waiting, [&](const std::string& id) {
      const bool ended = !store.is_live(id);
      if (ended) print(id + "\n");
      return ended;
    });
  }
  if (waiting.empty()) return 0;
  throw Failure(fmt::format("{} did not stop in {} s; end its client, then run 'mcp-box prune'",
                            join(waiting, ", "), kPatience.count()));
}

}  // namespace

Subcommand stop_command() {
  return {.name = "stop",
          .synopsis = "ID... | --all",
          .summary = "Stop sandboxes, answering their open calls",
          .options = {{"all", "", "every live sandbox"}},
          .max_operands = kAnyNumber,
          .run = stop};
}

}  // namespace box::cli
