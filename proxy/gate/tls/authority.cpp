#include "proxy/gate/tls/authority.hpp"

#include <fmt/format.h>
#include <openssl/ec.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <utility>

#include "base/text/digest.hpp"
#include "base/text/text.hpp"

namespace box::proxy::tls {
namespace {

// Each is an extension's id, and its value as an OpenSSL configuration file would have it.
using Extensions = std::vector<std::pair<int, std::string>>;

// Some clients refuse a certificate that lasts longer.
constexpr int kDaysValid = 396;
constexpr const char* kWholeV6 = "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff";

// Returns the names under which a box may ask for a host.
Strings names_of(const std::string& host) {
  if (host == policy::kLocalhost) return {"DNS:localhost", "IP:127.0.0.1", "IP:::1"};
  return {(policy::is_literal(host) ? "IP:" : "DNS:") + host.substr(host.starts_with('*') ? 1 : 0)};
}

// A kind of name that has no constraint would be allowed altogether.
std::string constraints_for(const std::vector<policy::HostRule>& hosts) {
  Strings constraints{"critical"};
  bool has_name = false;
  bool has_address = false;
  for (const policy::HostRule& rule : hosts) {
    for (std::string name : names_of(rule.host)) {
      const bool is_address = name.starts_with("IP:");
      (is_address ? has_address : has_name) = true;
      if (is_address)
        name += fmt::format("/{}", contains(name, ".") ? "255.255.255.255" : kWholeV6);
      if (!has(constraints, "permitted;" + name)) constraints.push_back("permitted;" + name);
    }
  }
  if (!has_name) constraints.emplace_back("permitted;DNS:invalid");
  if (!has_address) append(constraints, {"excluded;IP:0.0.0.0/0.0.0.0", "excluded;IP:::/::"});
  return join(constraints, ",");
}

// With no `issuer`, the certificate is its own.
Certificate sign(const std::string& subject, const Key& key, const Extensions& extensions,
                 X509* issuer, const Key& issuer_key) {
  Certificate made(X509_new());
  check(made != nullptr);
  if (issuer == nullptr) issuer = made.get();
  const std::unique_ptr<X509_NAME, decltype(&X509_NAME_free)> name(X509_NAME_new(), X509_NAME_free);
  const auto* text = reinterpret_cast<const unsigned char*>(subject.c_str());
  check(name && X509_NAME_add_entry_by_txt(name.get(), "CN", MBSTRING_ASC, text, -1, -1, 0) == 1 &&
        X509_set_version(made.get(), X509_VERSION_3) == 1 &&
        X509_set_subject_name(made.get(), name.get()) == 1 &&
        X509_set_issuer_name(made.get(), X509_get_subject_name(issuer)) == 1 &&
        X509_set_pubkey(made.get(), key.get()) == 1);
  const uint64_t serial = std::stoull(random_hex(8), nullptr, 16) | 1U;
  // A virtual machine's clock may be behind ours.
  check(ASN1_INTEGER_set_uint64(X509_get_serialNumber(made.get()), serial) == 1 &&
        X509_time_adj_ex(X509_getm_notBefore(made.get()), -1, 0, nullptr) != nullptr &&
        X509_time_adj_ex(X509_getm_notAfter(made.get()), kDaysValid, 0, nullptr) != nullptr);
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, made.get(), nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    const std::unique_ptr<X509_EXTENSION, decltype(&X509_EXTENSION_free)> extension(
        X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()), X509_EXTENSION_free);
    check(extension && X509_add_ext(made.get(), extension.get(), -1) == 1);
  }
  check(X509_sign(made.get(), issuer_key.get(), EVP_sha256()) > 0);
  return made;
}

}  // namespace

Key make_key() {
  start_openssl();
  Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  check(key != nullptr);
  return key;
}

// Python checks strictly since 3.13, and wants the key identifiers and key usages.
Authority::Authority(const std::vector<policy::HostRule>& hosts)
    : key_(make_key()),
      certificate_(sign("mcp-box authority " + random_hex(4), key_,
                        {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                         {NID_key_usage, "critical,keyCertSign"},
                         {NID_subject_key_identifier, "hash"},
                         {NID_name_constraints, constraints_for(hosts)}},
                        nullptr, key_)) {}

std::string Authority::pem() const {
  const std::unique_ptr<BIO, decltype(&BIO_free)> memory(BIO_new(BIO_s_mem()), BIO_free);
  check(memory && PEM_write_bio_X509(memory.get(), certificate_.get()) == 1);
  std::string text(BIO_ctrl_pending(memory.get()), '\0');
  check(BIO_read(memory.get(), text.data(), static_cast<int>(text.size())) > 0);
  return text;
}

Certificate Authority::issue(const std::string& host, const Key& key) const {
  return sign("mcp-box gate", key,
              {{NID_basic_constraints, "critical,CA:FALSE"},
               {NID_key_usage, "critical,digitalSignature"},
               {NID_ext_key_usage, "serverAuth"},
               {NID_subject_key_identifier, "hash"},
               {NID_authority_key_identifier, "keyid"},
               {NID_subject_alt_name, join(names_of(host), ",")}},
              certificate_.get(), key_);
}

}  // namespace box::proxy::tls
