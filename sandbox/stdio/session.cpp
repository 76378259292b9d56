#include "sandbox/stdio/session.hpp"

#include "sandbox/runtime/server_session.hpp"
#include "sandbox/runtime/stop_request.hpp"
#include "sandbox/stdio/stdio_client.hpp"

namespace box::sandbox {

int run_mcp_session(Loop& loop, Sandbox& sandbox) {
  StdioClient client(loop, sandbox.plan().max_message);
  ServerSession session(loop, sandbox, client.port(), client.events());
  const StopListener stop_listener(loop, sandbox.spec().id,
                                   [&] { client.interrupt(0, kStopReason); });
  ServerSession::begin_all({&session});
  const launcher::Ending ending = client.run(session);
  sandbox.stop(ending);
  return ending.status;
}

int run_serve_session(Loop& loop, const Strings& names, std::vector<Plan> plans,
                      const ServeOptions& options) {
  StdioClient client(loop, ServerGroup::max_message(plans));
  ServerGroup group(
      loop, client.port(), client.events(),
      {names, options, launcher::backend_for, [&] { client.interrupt(0, kStopReason); }},
      std::move(plans));
  const launcher::Ending ending = client.run(group);
  group.close_log(ending);
  return ending.status;
}

}  // namespace box::sandbox
