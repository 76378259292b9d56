#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/events.hpp"
#include "audit/write/sink.hpp"
#include "base/json/object.hpp"
#include "base/text/masker.hpp"

namespace box::audit {

enum class Outcome { ok, error, cancelled, lost, pending };

// Describes what a request asked for, as far as that is known.
struct Subject {
  json::View id;
  std::string_view method;
  std::string_view tool;
  std::string_view target_key;  // This is "uri" or "name" if the target is not a tool.
  std::string_view target;
  json::View arguments;
  std::string_view excerpt;          // This is set only for a line that could not be read.
  std::optional<uint64_t> approval;  // This is the `seq` of its `approval` record.
  json::View traceparent;
};

// Describes how a call ended.
struct Result {
  uint64_t call = 0;  // This is the `seq` of its `call` record.
  json::View id;
  std::string_view tool;
  Outcome outcome = Outcome::ok;
  std::chrono::nanoseconds took{};
  size_t bytes = 0;
  json::View exit_code;  // This is set if the call ran a command that failed.
  Strings texts;         // These are the reply's parts, if the journal keeps them.
};

// Lists the paths in the workspace that changed while some calls were open.
struct ChangedFiles {
  std::vector<uint64_t> calls;  // This is empty for a plain command.
  Strings added;
  Strings changed;
  Strings deleted;
};

// Describes an HTTP request. Its query, headers and body are never recorded.
struct Request {
  std::string method;
  std::string path;
  bool is_websocket = false;
};

// Says where the box tried to connect.
struct Destination {
  std::string host;
  uint16_t port = 0;            // This is 0 if the box only asked for the name.
  std::vector<uint64_t> calls;  // These calls were open at the time.
  std::string query;            // This has the type and name of an SRV or TXT look-up.
  Request request;              // This is empty unless the record is of one request.
};

// Describes how a question to the user ended.
struct Answer {
  std::string_view word;  // This is "accept", "decline", "cancel", "expired", and so on.
  std::string_view
      scope;  // This says how long it holds: "once", "run" or "always". It may be empty.
  bool from_terminal = false;
};

// Describes a connection that has ended.
struct Transfer {
  uint64_t egress = 0;  // This is the `seq` of its `egress` record.
  uint64_t sent = 0;
  uint64_t received = 0;
  std::chrono::nanoseconds took{};
  std::string_view error;
  std::string_view address;  // This address was dialled last.
};

// Makes the records of docs/audit.md, with secrets masked, and gives them to a sink. Each method is
// named after its event, and any number that it returns is the record's `seq`.
class Journal {
 public:
  // Says how much of a call's arguments is kept. Declared secrets never are.
  enum class Arguments { masked, full, none };

  // Says which results' text is kept.
  enum class Results { none, errors, all };

  Journal(Sink& sink, const Masker& masker, Arguments kept = Arguments::masked,
          Results kept_results = Results::none)
      : sink_(sink), masker_(masker), kept_(kept), kept_results_(kept_results) {}

  bool keeps_text_of(Outcome outcome) const {
    return kept_results_ == Results::all ||
           (kept_results_ == Results::errors &&
            (outcome == Outcome::error || outcome == Outcome::lost));
  }

  void start(const json::Object& description);
  void launch(const json::Object& description) { append(event::kLaunch, description); }
  void client(std::string_view name, std::string_view version, std::string_view revision);
  uint64_t call(const Subject& subject);
  void result(const Result& result);
  void changes(const ChangedFiles& files);
  // Records a reply to a call that had already ended.
  void late_reply(const Result& result) { append(event::kLateReply, describe(result)); }
  void denied(const Subject& subject, std::string_view rule, std::string_view reason);
  uint64_t approval(const Subject& subject, std::string_view rule, const Answer& answer);
  void approval(const Destination& destination, const Answer& answer);
  // Records a lasting grant that has come into force, or has ended. `change` is "allow", "never"
  // or "remove".
  void grant(std::string_view host, uint16_t port, std::string_view change);
  void tools(const json::Object& description);
  // Records that a hidden or protected path changed on the host.
  void workspace(std::string_view path, std::string_view change);
  // `addresses` are about to be dialled, in this order, until one answers.
  uint64_t egress(const Destination& destination, const Strings& addresses, bool by_proxy);
  // Records a connection from the host to a published port of the box.
  void ingress(uint16_t host_port, uint16_t port);
  void egress_end(const Destination& destination, const Transfer& transfer);
  // Records connections that repeated a recorded one, and were only counted.
  void egress_flood(const Destination& destination, uint64_t count, const Transfer& total);
  // Records the destination's request. If no response came, `status` is 0 and `error` says why.
  void http(const Destination& destination, unsigned status, std::chrono::nanoseconds took,
            std::string_view error);
  // Records requests that repeated a recorded one, and were only counted.
  void http_flood(const Destination& destination, uint64_t count);
  void denied(const Destination& destination, std::string_view rule, std::string_view reason);
  // Records the gate's refusals that were only counted.
  void denied_more(uint64_t count);
  void exit(std::string_view container, int status, std::string_view reason);
  // Records a crash, after which the next call gets a new container once `delay` has passed.
  void restart(size_t attempt, std::chrono::nanoseconds delay, std::string_view reason);
  // Records that the server's answer to this method differs from the cached one that the client
  // got.
  void outdated(std::string_view method);
  void stop(int status, std::string_view reason, uint64_t dropped);

  std::optional<std::string> flush() { return sink_.flush(); }

 private:
  static constexpr size_t kMaxTextBytes = 4096;

  uint64_t append(std::string_view event, const json::Object& fields);
  json::Object describe(const Subject& subject) const;
  json::Object describe(const Result& result) const;
  json::Object describe(const Destination& destination) const;
  void add_text(json::Object& fields, std::string_view key, std::string_view text,
                size_t limit = kMaxTextBytes) const;
  std::optional<std::string> masked(std::string_view json) const;
  void add_client_text(json::Object& fields, std::string_view key, std::string_view text,
                       size_t limit) const;
  void add_result_text(json::Object& fields, const Strings& parts) const;
  void add_id(json::Object& fields, json::View id) const;

  Sink& sink_;
  const Masker& masker_;
  Arguments kept_;
  Results kept_results_;
  uint64_t calls_ = 0;
  uint64_t errors_ = 0;
  uint64_t denials_ = 0;
};

}  // namespace box::audit
