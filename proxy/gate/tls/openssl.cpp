#include "proxy/gate/tls/openssl.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/error.hpp"

namespace box::proxy::tls {

void Free::operator()(EVP_PKEY* key) const {
  EVP_PKEY_free(key);
}

void Free::operator()(SSL_CTX* context) const {
  SSL_CTX_free(context);
}

void Free::operator()(SSL* session) const {
  SSL_free(session);
}

void Free::operator()(X509* certificate) const {
  X509_free(certificate);
}

void start_openssl() {
  check(OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_LOAD_SSL_STRINGS, nullptr) ==
        1);
}

void check(bool has_worked) {
  if (has_worked) return;
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  throw Failure(std::string("can't set up TLS for the gate: ") +
                (reason != nullptr ? reason : "OpenSSL gave no reason"));
}

}  // namespace box::proxy::tls
