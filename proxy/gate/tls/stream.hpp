#pragma once

#include <string>

#include "base/loop/loop.hpp"
#include "base/os/fd.hpp"
#include "proxy/gate/tls/openssl.hpp"

namespace box::proxy::tls {

// Reads and writes one TCP socket, through TLS once that has been started. It never blocks.
class Stream {
 public:
  Stream(Loop& loop, Fd socket, Callback on_ready);

  void start_tls(Session session);
  // Returns true once the handshake is done, or at once if there is no TLS.
  bool shake_hands();
  // Returns the name that a TLS client asked for, or "" if it named none.
  std::string requested_name() const;

  // Appends to `bytes` until that holds `limit`. Returns false if nothing changed.
  bool read(std::string& bytes, size_t limit);
  // Takes what it can send from the start of `bytes`. After an error it drops them all.
  bool write(std::string& bytes);
  // Tells the peer that nothing more will come. Call it until it returns true.
  bool end_output();
  // Has `on_ready` called when one of the calls since the last wait could go on, or else on the
  // loop's next turn if `has_more_to_do` is set.
  void wait(bool has_more_to_do = false);

  int socket() const { return socket_.get(); }
  bool has_input_ended() const { return has_input_ended_; }
  // Returns the first error. After one in a handshake or a read, the input has ended.
  const std::string& error() const { return error_; }
  // Returns true if the error is TLS's own, such as a bad certificate, and not the network's.
  bool is_tls_error() const { return is_tls_error_; }

 private:
  // Each of these takes a call's result, and returns false if the call can never succeed.
  bool may_retry_tls(int result);
  bool may_retry_plain(bool& wanted_event);
  size_t read_some(char* into, size_t size);

  Fd socket_;
  Session session_;
  FdWatch watch_;
  bool waits_to_read_ = false;
  bool waits_to_write_ = false;
  bool has_input_ended_ = false;
  bool has_output_ended_ = false;
  bool is_tls_error_ = false;
  std::string error_;
};

}  // namespace box::proxy::tls
