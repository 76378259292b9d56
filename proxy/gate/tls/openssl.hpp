#pragma once

#include <memory>

// These are OpenSSL's own names, declared here to keep its headers out of ours.
struct evp_pkey_st;
struct ssl_ctx_st;
struct ssl_st;
struct x509_st;

namespace box::proxy::tls {

struct Free {
  void operator()(evp_pkey_st* key) const;
  void operator()(ssl_ctx_st* context) const;
  void operator()(ssl_st* session) const;
  void operator()(x509_st* certificate) const;
};

using Key = std::unique_ptr<evp_pkey_st, Free>;
using Context = std::unique_ptr<ssl_ctx_st, Free>;
using Session = std::unique_ptr<ssl_st, Free>;
using Certificate = std::unique_ptr<x509_st, Free>;

// Starts OpenSSL without its configuration file, which could name code to load.
void start_openssl();

// Throws a Failure with OpenSSL's own reason, unless a call to it has worked.
void check(bool has_worked);

}  // namespace box::proxy::tls
