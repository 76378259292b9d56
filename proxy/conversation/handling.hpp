#pragma once

namespace box::proxy {

// What a conversation does with the client's requests. The sandbox's lifecycle chooses it.
enum class Handling {
  cache,   // There is no server. Handshakes and lists are answered from the reply cache.
  hold,    // They wait, as a server is on its way in or out.
  server,  // They go to the server, if the policy allows them.
  refuse,  // No server will come, so each is answered with the reason. This is final.
};

}  // namespace box::proxy
