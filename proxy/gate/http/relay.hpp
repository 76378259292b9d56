#pragma once

#include <optional>
#include <string>

#include "proxy/gate/http/request_filter.hpp"
#include "proxy/gate/http/response_filter.hpp"
#include "proxy/gate/http/websocket_filter.hpp"

namespace box::proxy::http {

// Holds the unencrypted bytes of one side of a connection.
struct Buffers {
  std::string received;
  std::string to_send;
  bool has_ended = false;  // Nothing will be added to `received`.
  bool was_reset = false;  // It ended with an error, so a part may be missing.
};

// Hears what becomes of a connection's requests. Each is either refused, or begins and then ends.
class Observer {
 public:
  virtual ~Observer() = default;
  // The request is about to go out, unless this returns a refusal.
  virtual std::optional<policy::Refusal> begin(const audit::Request& request) = 0;
  // The response's head has arrived, or else `status` is 0 and `error` says why none will.
  virtual void end(unsigned status, std::string_view error) = 0;
  // `request` is empty if it could not be read.
  virtual void refuse(const audit::Request& request, const policy::Refusal& refusal) = 0;
  // Something has failed that the gate did not refuse, and this sentence may say why.
  virtual void advise(const std::string& advice) = 0;
};

// Passes one connection's requests and responses between the box and a host, one exchange at a
// time. It does no I/O: its owner fills and empties the buffers.
class Relay {
 public:
  // The relay stops adding to a buffer that holds this much.
  static constexpr size_t kFullBytes = size_t{64} << 10;

  enum class State {
    open,
    closing,  // The connection ends once both sides have been sent all that is there.
    broken,   // The connection is reset, so that the box does not take a part for the whole.
  };

  // The references must outlive the relay.
  Relay(Origin origin, const policy::HttpRules& rules, const Keyring& keyring, Observer& observer);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();

  // Passes on as much as it can. Returns false if that was nothing.
  bool pass(Buffers& box, Buffers& host);

  State state() const { return state_; }
  // Returns true if the box has ended its side, and the host has nothing more to get from it.
  bool has_passed_all_requests() const { return has_passed_all_requests_; }
  const std::string& error() const { return error_; }

 private:
  // Each of these two takes one step, and returns false if it can't.
  bool step_request(std::string_view& input, Buffers& box, Buffers& host);
  bool step_response(std::string_view& input, Buffers& box, const Buffers& host);
  bool begin_exchange(std::string_view& input, Buffers& box, Buffers& host);
  bool pass_response_head(std::string_view& input, Buffers& box);
  void end_exchange();
  void on_host_ended(Buffers& box, bool was_reset);
  void refuse(Buffers& box, std::string_view status, const policy::Refusal& refusal);
  void end_request_record(unsigned status, std::string_view error);

  Origin origin_;
  const policy::HttpRules& rules_;
  KeySwap swap_;
  Observer& observer_;
  State state_ = State::open;
  std::optional<RequestFilter> request_;
  std::optional<ResponseFilter> response_;  // This is set once the request's head has gone out.
  std::optional<WebSocketFilter> websocket_;
  bool awaits_status_ = false;
  bool must_close_ = false;
  bool has_passed_all_requests_ = false;
  std::string error_;
};

}  // namespace box::proxy::http
