#include "proxy/gate/tls/stream.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <utility>

#include "base/error.hpp"
#include "proxy/gate/sockets.hpp"

namespace box::proxy::tls {

Stream::Stream(Loop& loop, Fd socket, Callback on_ready)
    : socket_(std::move(socket)), watch_(loop, socket_.get(), std::move(on_ready)) {
  send_without_delay(socket_.get());
  watch_.wait(FdWatch::For::reading);
}

void Stream::start_tls(Session session) {
  session_ = std::move(session);
  check(SSL_set_fd(session_.get(), socket_.get()) == 1);
}

bool Stream::shake_hands() {
  if (!session_) return true;
  const int result = SSL_do_handshake(session_.get());
  if (result != 1 && !may_retry_tls(result)) has_input_ended_ = true;
  return result == 1;
}

std::string Stream::requested_name() const {
  const char* name =
      session_ ? SSL_get_servername(session_.get(), TLSEXT_NAMETYPE_host_name) : nullptr;
  return name != nullptr ? name : "";
}

// OpenSSL keeps one queue of errors for all sessions, so this always leaves that empty.
bool Stream::may_retry_tls(int result) {
  const int system_error = errno;
  const int kind = SSL_get_error(session_.get(), result);
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  if (kind == SSL_ERROR_WANT_READ || kind == SSL_ERROR_WANT_WRITE) {
    (kind == SSL_ERROR_WANT_READ ? waits_to_read_ : waits_to_write_) = true;
    return true;
  }
  if (kind == SSL_ERROR_ZERO_RETURN || !error_.empty()) return false;
  const long verdict = SSL_get_verify_result(session_.get());
  is_tls_error_ = kind == SSL_ERROR_SSL;
  error_ = verdict != X509_V_OK ? X509_verify_cert_error_string(verdict)
           : reason != nullptr  ? reason
                                : errno_text(system_error);
  return false;
}

bool Stream::may_retry_plain(bool& wanted_event) {
  if (errno == EAGAIN || errno == EINTR) return wanted_event = true;
  if (error_.empty()) error_ = errno_text();
  return false;
}

size_t Stream::read_some(char* into, size_t size) {
  if (session_) {
    const int count = SSL_read(session_.get(), into, static_cast<int>(size));
    if (count > 0) return count;
    has_input_ended_ = !may_retry_tls(count);
    return 0;
  }
  const ssize_t count = ::recv(socket_.get(), into, size, 0);
  if (count > 0) return count;
  has_input_ended_ = count == 0 || !may_retry_plain(waits_to_read_);
  return 0;
}

// The buffer holds a whole TLS record, so OpenSSL never keeps back bytes that the loop can't see.
bool Stream::read(std::string& bytes, size_t limit) {
  static std::array<char, size_t{32} << 10> buffer;  // There is one loop, and nothing stays in it.
  if (has_input_ended_) return false;
  const size_t old_size = bytes.size();
  while (bytes.size() < limit) {
    const size_t count = read_some(buffer.data(), buffer.size());
    if (count == 0) break;
    bytes.append(buffer.data(), count);
  }
  return bytes.size() > old_size || has_input_ended_;
}

bool Stream::write(std::string& bytes) {
  size_t sent = 0;
  while (sent < bytes.size() && !has_output_ended_) {
    const size_t size = bytes.size() - sent;
    const ssize_t count = session_ ? SSL_write(session_.get(), &bytes[sent], static_cast<int>(size))
                                   : ::send(socket_.get(), &bytes[sent], size, 0);
    if (count > 0) {
      sent += count;
    } else if (session_ ? may_retry_tls(static_cast<int>(count))
                        : may_retry_plain(waits_to_write_)) {
      break;
    } else {
      has_output_ended_ = true;
      if (error_.empty()) error_ = errno_text(EPIPE);
    }
  }
  if (has_output_ended_) sent = bytes.size();
  bytes.erase(0, sent);
  return sent > 0;
}

bool Stream::end_output() {
  if (has_output_ended_) return true;
  if (session_ && error_.empty()) {
    const int result = SSL_shutdown(session_.get());
    if (result < 0 && may_retry_tls(result)) return false;
  }
  ::shutdown(socket_.get(), SHUT_WR);
  return has_output_ended_ = true;
}

// A socket with room in it is ready for writing at once.
void Stream::wait(bool has_more_to_do) {
  watch_.wait(waits_to_read_, waits_to_write_ || has_more_to_do);
  waits_to_read_ = waits_to_write_ = false;
}

}  // namespace box::proxy::tls
