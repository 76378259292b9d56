#pragma once

#include <string>

#include "policy/pins.hpp"

namespace box::proxy {

// Compares one connection's definitions with the lock or, without one, with the pins. It knows
// which listing is a first use.
class PinChecker {
 public:
  using Comparison = policy::PinStore::Comparison;

  // Either may be null. With neither, every definition counts as the same.
  PinChecker(policy::PinStore* pins, const policy::LockedOffers* lock) : pins_(pins), lock_(lock) {}

  bool has_lock() const { return lock_ != nullptr; }

  // `fingerprint` stands for the client's capabilities.
  void set_client(std::string fingerprint) { client_ = std::move(fingerprint); }
  // Only one listing is a first use, even if it was never finished.
  void begin_listing(policy::Kind kind) { lists_[kind].in_first_listing = false; }

  // A page's definitions are checked between these two. The first throws if the pins are unusable.
  void begin_page(policy::Kind kind);
  Comparison check(policy::Kind kind, const std::string& name, const std::string& definition);
  void end_page(policy::Kind kind, bool is_last);

  // Throws if the pins are unusable.
  Comparison check_instructions(const std::string& text);
  // The server's handshake offers no list of this kind, so in a later run any such list is new.
  void note_absent(policy::Kind kind);

 private:
  struct List {
    bool in_first_listing = false;
    bool first_listing_is_due = false;
  };

  bool uses_lock(policy::Kind kind) const { return lock_ != nullptr && lock_->covers(kind); }
  bool uses_pins(policy::Kind kind) const { return pins_ != nullptr && !uses_lock(kind); }

  policy::PinStore* pins_;
  const policy::LockedOffers* lock_;
  std::string client_ = "none";
  policy::ByKind<List> lists_;
};

}  // namespace box::proxy
