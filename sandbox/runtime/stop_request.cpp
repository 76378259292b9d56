#include "sandbox/runtime/stop_request.hpp"

#include "base/os/system.hpp"

namespace box::sandbox {
namespace {

std::string socket_name(const std::string& sandbox) {
  return "mcp-box/stop/" + sandbox;
}

}  // namespace

StopListener::StopListener(Loop& loop, const std::string& sandbox, Callback on_request)
    : listener_(listen_by_name(socket_name(sandbox))),
      watch_(loop, listener_.get(), [this, tell = std::move(on_request)] {
        const Fd connection = accept_connection(listener_.get());
        if (connection && peer_is_us(connection.get())) tell();
      }) {
  watch_.wait(FdWatch::For::reading);
}

bool request_stop(const std::string& sandbox) {
  return static_cast<bool>(connect_by_name(socket_name(sandbox)));
}

}  // namespace box::sandbox
