#include "proxy/gate/tls/terminator.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <array>
#include <utility>

#include "base/text/text.hpp"

namespace box::proxy::tls {
namespace {

// This is a list in the format of ALPN.
constexpr std::array<unsigned char, 18> kProtocols{8, 'h', 't', 't', 'p', '/', '1', '.', '1',
                                                   8, 'h', 't', 't', 'p', '/', '1', '.', '0'};

int choose_protocol(SSL* /*session*/, const unsigned char** chosen, unsigned char* chosen_size,
                    const unsigned char* offered, unsigned offered_size, void* /*argument*/) {
  return SSL_select_next_proto(const_cast<unsigned char**>(chosen), chosen_size, kProtocols.data(),
                               kProtocols.size(), offered, offered_size) == OPENSSL_NPN_NEGOTIATED
             ? SSL_TLSEXT_ERR_OK
             : SSL_TLSEXT_ERR_ALERT_FATAL;
}

// The box may have dialled a loopback address, which the gate knows only as "localhost".
int accept_loopback_address(int is_verified, X509_STORE_CTX* chain) {
  X509* certificate = X509_STORE_CTX_get0_cert(chain);
  if (X509_STORE_CTX_get_error(chain) != X509_V_ERR_HOSTNAME_MISMATCH ||
      (X509_check_ip_asc(certificate, "127.0.0.1", 0) != 1 &&
       X509_check_ip_asc(certificate, "::1", 0) != 1))
    return is_verified;
  X509_STORE_CTX_set_error(chain, X509_V_OK);
  return 1;
}

Context make_context(const SSL_METHOD* method) {
  Context context(SSL_CTX_new(method));
  check(context && SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION) == 1);
  // Many peers close with no notice, and HTTP's own framing shows whether a part is missing.
  SSL_CTX_set_options(context.get(),
                      SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_mode(context.get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS |
                                      SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context.get(), 0);
  return context;
}

Context make_client_context(const std::string& roots) {
  Context context = make_context(TLS_client_method());
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  X509_STORE* store = SSL_CTX_get_cert_store(context.get());
  // --ca-cert may name a company's intermediate certificate, or the host's own.
  X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
  const std::unique_ptr<BIO, decltype(&BIO_free)> text(
      BIO_new_mem_buf(roots.data(), static_cast<int>(roots.size())), BIO_free);
  check(text && SSL_CTX_set_alpn_protos(context.get(), kProtocols.data(), kProtocols[0] + 1U) == 0);
  // A certificate that can't be read is skipped.
  while (BIO_ctrl_pending(text.get()) > 0) {
    const Certificate root(PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr));
    if (root) X509_STORE_add_cert(store, root.get());
  }
  ERR_clear_error();
  return context;
}

}  // namespace

Terminator::Terminator(const std::vector<policy::HostRule>& hosts, std::string roots)
    : authority_(hosts),
      roots_(std::move(roots)),
      key_(make_key()),
      server_(make_context(TLS_server_method())) {
  SSL_CTX_set_alpn_select_cb(server_.get(), choose_protocol, nullptr);
}

Session Terminator::accept_as(const std::string& host) {
  Session session(SSL_new(server_.get()));
  const Certificate certificate = authority_.issue(host, key_);
  check(session &&
        SSL_use_cert_and_key(session.get(), certificate.get(), key_.get(), nullptr, 1) == 1);
  SSL_set_accept_state(session.get());
  return session;
}

Session Terminator::connect_to(const std::string& host) {
  if (!client_) client_ = make_client_context(roots_);
  Session session(SSL_new(client_.get()));
  check(session != nullptr);
  X509_VERIFY_PARAM* wanted = SSL_get0_param(session.get());
  if (policy::Address::parse(host)) {
    check(X509_VERIFY_PARAM_set1_ip_asc(wanted, host.c_str()) == 1);
  } else {
    X509_VERIFY_PARAM_set_hostflags(wanted, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    check(X509_VERIFY_PARAM_set1_host(wanted, host.c_str(), host.size()) == 1 &&
          SSL_set_tlsext_host_name(session.get(), host.c_str()) == 1);
  }
  if (host == policy::kLocalhost)
    SSL_set_verify(session.get(), SSL_VERIFY_PEER, accept_loopback_address);
  SSL_set_connect_state(session.get());
  return session;
}

}  // namespace box::proxy::tls
