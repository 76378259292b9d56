#pragma once

#include <string>

#include "proxy/gate/tls/authority.hpp"

namespace box::proxy::tls {

// Makes the two TLS sessions of each connection that the gate decrypts. Both speak only HTTP/1.1.
// Its methods throw a Failure.
class Terminator {
 public:
  // `roots` are the PEM certificates that real hosts are verified against.
  Terminator(const std::vector<policy::HostRule>& hosts, std::string roots);

  // Returns the certificates that a box must trust: the run's authority, and the roots.
  std::string certificates_for_box() const { return authority_.pem() + roots_; }

  // Returns a session in which the gate plays the host to the box.
  Session accept_as(const std::string& host);
  // Returns a session that fails unless the other end proves to be the host.
  Session connect_to(const std::string& host);

 private:
  Authority authority_;
  std::string roots_;
  Key key_;  // Every host's certificate is for this key.
  Context server_;
  Context client_;  // This is made on first use, since the roots take a while to read.
};

}  // namespace box::proxy::tls
