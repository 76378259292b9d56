#include "proxy/router/rejector.hpp"

namespace box::proxy {

// It can't know which server's secrets a line holds, so it keeps only digests of arguments.
Rejector::Rejector(audit::Sink& log, size_t max_message, Send to_client)
    : to_client_(std::move(to_client)),
      journal_(log, masker_, audit::Journal::Arguments::none),
      conversation_({policy_, max_message, masker_, journal_, questions_}, *this) {
  conversation_.refuse_all("there is no such server", {});
}

void Rejector::refuse_malformed(const Frame& frame, Instant time) {
  conversation_.from_client(frame, time);
  conversation_.commit(time);
}

void Rejector::refuse(const Message& request, std::string_view rule, ErrorCode code,
                      const std::string& reason) {
  const std::string tool = request.method == "tools/call" ? request.name.text() : "";
  journal_.denied(
      {.id = request.id, .method = request.method, .tool = tool, .arguments = request.arguments},
      rule, reason);
  journal_.flush();
  if (request.id) to_client_(error_reply(request.id, code, reason));
}

}  // namespace box::proxy
