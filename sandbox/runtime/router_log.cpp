#include "sandbox/runtime/router_log.hpp"

#include "audit/store.hpp"
#include "base/error.hpp"
#include "base/json/object.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/version.hpp"

namespace box::sandbox {

void RouterLog::open() {
  const std::string id = audit::new_sandbox_id("serve");
  writer_.emplace(loop_, audit::Store(state_folder()).path_of(id), id);
  json::Object start;
  start.text("server", "serve")
      .text("name", "serve")
      .text("version", version())
      .texts("args", {project_file_});
  start.raw("mounts", "[]")
      .raw("env", "[]")
      .text("network", "none")
      .raw("limits", "{}")
      .raw("policy", "{}");
  writer_->append("start", start.members());
  stop_listener_.emplace(loop_, id, on_stop_request_);
}

// All that goes here was refused, so a log that can't be made stops nothing.
uint64_t RouterLog::append(std::string_view event, std::string_view members) {
  try {
    if (!writer_) open();
  } catch (const Error& error) {
    say(error.what());
  }
  return writer_ ? writer_->append(event, members) : 0;
}

}  // namespace box::sandbox
