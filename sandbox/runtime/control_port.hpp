#pragma once

#include <list>
#include <optional>

#include "base/loop/line_socket.hpp"
#include "proxy/conversation/questions.hpp"

// `mcp-box approve` and `mcp-box allow` talk to a live sandbox over a socket that no box can reach.
// They send these lines of JSON:
//   {"do":"watch"}                           I will show questions to the user.
//   {"do":"answer","number":N,"answer":A}    A is the number of a proxy::Answer.
//   {"do":"reload"}                          The stored grants have changed.
// After each of them, and to a watcher after any change, the sandbox sends its open questions:
//   {"sandbox":ID,"questions":[{"number":N,"is_host":BOOL,"text":TEXT}]}
namespace box::sandbox {

// Returns a closed Fd unless the sandbox is live, and is this user's.
Fd connect_to_sandbox(const std::string& id);
// `approve --watch` listens under this name. A sandbox that has a question connects to it, and then
// acts as if it had been sent "watch". So a sandbox that starts later finds the watcher too.
std::string watcher_socket_name();

// A sandbox's end of those connections.
class ControlPort {
 public:
  ControlPort(Loop& loop, std::string id, proxy::Questions& questions, Callback on_reload);

  // Returns true if a terminal is there to answer.
  bool has_watcher();
  // Tells each watcher the open questions.
  void update();

 private:
  struct Caller {
    std::optional<LineSocket> socket;
    bool watches = false;
    std::string last_sent;
  };

  Caller& add(Fd connection);
  void take(Caller& caller, const std::string& line);
  void send_questions(Caller& caller);

  Loop& loop_;
  std::string id_;
  proxy::Questions& questions_;
  Callback on_reload_;
  Fd listener_;
  FdWatch watch_;
  std::list<Caller> callers_;
};

}  // namespace box::sandbox
