#include "launcher/init/listener_finder.hpp"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cstring>

namespace box::init {

ListenerFinder::ListenerFinder()
    : socket_(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG)) {}

// A kernel that lacks this feature gives the same error as for a port with no listener.
bool ListenerFinder::works() const {
  const Descriptor listener = Endpoint{Endpoint::kLocalV4}.bind(SOCK_STREAM);
  return listener && finds(Endpoint::local_end(listener));
}

bool ListenerFinder::finds(const Endpoint& endpoint) const {
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{{.nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
            {.sdiag_family = static_cast<uint8_t>(endpoint.family()),
             .sdiag_protocol = IPPROTO_TCP,
             .id = {.idiag_sport = htons(endpoint.port),
                    .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
  request.header.nlmsg_len = sizeof request;
  const size_t size = endpoint.is_v4() ? sizeof(in_addr) : sizeof(in6_addr);
  memcpy(request.body.id.idiag_src, &endpoint.address[endpoint.address.size() - size], size);
  // The kernel answers before send() returns, with either a socket or an error.
  nlmsghdr reply{};
  return send(socket_.get(), &request, sizeof request, 0) == sizeof request &&
         recv(socket_.get(), &reply, sizeof reply, 0) == sizeof reply &&
         reply.nlmsg_type == SOCK_DIAG_BY_FAMILY;
}

}  // namespace box::init
