#pragma once

#include <string>
#include <vector>

#include "policy/key_binding.hpp"

namespace box::proxy {

// Holds the secrets that stay outside a box, and the placeholders that the box has for them.
class Keyring {
 public:
  // A secret that is bound to several hosts has one of these for each.
  struct Key {
    policy::KeyBinding binding;
    std::string value;
    std::string placeholder;
  };

  explicit Keyring(std::vector<policy::KeyBinding> bindings) : bindings_(std::move(bindings)) {}

  // Returns what the box gets for this secret: a placeholder if it is bound, and else the value.
  // Throws a UsageError if the value can't be bound.
  std::string admit(const std::string& name, const std::string& value);
  bool binds(const std::string& name) const;
  // Returns the name of a key that is in the text, or else "". A word-like key does not count.
  std::string key_in(std::string_view text) const;
  // Throws a UsageError if the text has a key. `what` says where in the box the text would be.
  void refuse_key_in(std::string_view text, std::string_view what) const;

  const std::vector<Key>& keys() const { return keys_; }

 private:
  std::vector<policy::KeyBinding> bindings_;
  std::vector<Key> keys_;
};

}  // namespace box::proxy
