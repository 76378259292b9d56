#pragma once

#include <string>
#include <vector>

#include "policy/host_rule.hpp"
#include "proxy/gate/tls/openssl.hpp"

namespace box::proxy::tls {

// Signs the certificates that the gate shows to a box. It is made for one run, and its key is never
// written anywhere. Its methods throw a Failure.
class Authority {
 public:
  // The authority's own certificate says that it can vouch only for these hosts.
  explicit Authority(const std::vector<policy::HostRule>& hosts);

  // Returns that certificate as PEM.
  std::string pem() const;
  // Returns a certificate that says that `key` is the host's.
  Certificate issue(const std::string& host, const Key& key) const;

 private:
  Key key_;
  Certificate certificate_;
};

Key make_key();

}  // namespace box::proxy::tls
