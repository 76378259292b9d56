#pragma once

#include <string>
#include <string_view>

#include "proxy/gate/keys/keyring.hpp"
#include "proxy/gate/keys/replacer.hpp"

namespace box::proxy {

// Swaps placeholders for keys on one connection's way out, and back again on its way in.
class KeySwap {
 public:
  // The keyring must outlive this object. Only keys that are bound to the host and port go out.
  KeySwap(const Keyring& keyring, std::string_view host, uint16_t port);

  // Returns a header's value with the keys put in, also inside Basic authentication.
  std::string fill_header(const std::string& value);
  // Does the same for what follows a URL's question mark.
  std::string fill_query(std::string_view query) const;
  const Replacer& for_body() const { return body_; }
  // Returns the replacer for responses, which knows every key of the keyring.
  const Replacer& for_responses() const { return responses_; }

  // Returns the name of a key whose placeholder is in the text, or "" if there is none. It looks
  // only for keys that go to this host, but whose binding does not have `place`.
  std::string key_left_in(std::string_view text, bool policy::KeyBinding::*place) const;

 private:
  std::vector<const Keyring::Key*> keys_;  // These go to this host.
  Replacer headers_;
  Replacer query_;
  Replacer body_;
  Replacer credentials_;  // This is for the decoded text of Basic authentication.
  Replacer responses_;
  size_t remembered_ = 0;  // This many Basic credentials were added to `responses_`.
};

}  // namespace box::proxy
