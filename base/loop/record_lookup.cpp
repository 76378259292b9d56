#include "base/loop/record_lookup.hpp"

// Newer versions prefer functions that Debian 12 and Ubuntu 22.04 don't have.
#define CARES_NO_DEPRECATED
#include <ares.h>

namespace box {
namespace {

constexpr int kInternetClass = 1;
// c-ares sends a query again, or gives up, only when it is called.
constexpr Milliseconds kRetryTick{250};

}  // namespace

RecordLookup::RecordLookup(Loop& loop, const std::string& name, int type, OnDone on_done)
    : loop_(loop),
      on_done_(std::move(on_done)),
      retry_(loop, [this] { process(ARES_SOCKET_BAD); }) {
  ares_options options{};
  options.sock_state_cb = [](void* self, ares_socket_t socket, int reading, int writing) {
    static_cast<RecordLookup*>(self)->watch(socket, reading != 0, writing != 0);
  };
  options.sock_state_cb_data = this;
  options.timeout = 2000;
  options.tries = 2;
  const int status = ares_init_options(
      &channel_, &options, ARES_OPT_SOCK_STATE_CB | ARES_OPT_TIMEOUTMS | ARES_OPT_TRIES);
  if (status != ARES_SUCCESS) {
    finish(status, "");
    return;
  }
  const auto on_reply = [](void* self, int result, int /*timeouts*/, unsigned char* bytes,
                           int size) {
    static_cast<RecordLookup*>(self)->finish(
        result, bytes == nullptr ? "" : std::string(reinterpret_cast<char*>(bytes), size));
  };
  ares_query(channel_, name.c_str(), kInternetClass, type, on_reply, this);
  retry_.start(kRetryTick);
}

RecordLookup::~RecordLookup() {
  if (channel_ != nullptr) ares_destroy(channel_);
}

void RecordLookup::watch(int socket, bool reading, bool writing) {
  if (!reading && !writing) {
    watches_.erase(socket);
    return;
  }
  watches_.try_emplace(socket, loop_, socket, [this, socket] { process(socket); })
      .first->second.wait(reading, writing);
}

void RecordLookup::process(int socket) {
  retry_.start(kRetryTick);
  ares_process_fd(channel_, socket, socket);
}

void RecordLookup::finish(int status, const std::string& reply) {
  if (status == ARES_EDESTRUCTION) return;
  loop_.post(lifetime_, [on_done = on_done_, status, reply] {
    on_done(reply, reply.empty() ? ares_strerror(status) : "");
  });
}

}  // namespace box
