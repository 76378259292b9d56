#include "proxy/conversation/pin_checker.hpp"

#include <utility>

namespace box::proxy {

using policy::Kind;

void PinChecker::begin_page(Kind kind) {
  if (!uses_pins(kind)) return;
  pins_->refresh();
  List& list = lists_[kind];
  const bool was_due = std::exchange(list.first_listing_is_due, false);
  if (pins_->meet_client(kind, client_) || was_due) list.in_first_listing = true;
}

PinChecker::Standing PinChecker::check(Kind kind, const std::string& name,
                                       const std::string& definition) {
  if (uses_pins(kind)) return pins_->meet(kind, name, definition, lists_[kind].in_first_listing);
  return !uses_lock(kind) || lock_->has(kind, name, definition) ? Standing::same
                                                                : Standing::changed;
}

void PinChecker::end_page(Kind kind, bool is_last) {
  if (is_last) lists_[kind].in_first_listing = false;
  if (uses_pins(kind)) pins_->save();
}

PinChecker::Standing PinChecker::check_instructions(const std::string& text) {
  if (lock_ != nullptr) return lock_->has_instructions(text) ? Standing::same : Standing::changed;
  if (pins_ == nullptr) return Standing::same;
  pins_->refresh();
  const Standing standing =
      pins_->meet_instructions(text, !pins_->knows_client(Kind::tool, client_));
  pins_->save();
  return standing;
}

// Some servers answer a list that they don't declare, so this run may still have its first use.
void PinChecker::note_absent(Kind kind) {
  if (!uses_pins(kind) || !pins_->meet_client(kind, client_)) return;
  lists_[kind].first_listing_is_due = true;
  pins_->save();
}

}  // namespace box::proxy
