#include "proxy/conversation/pin_checker.hpp"

#include <utility>

namespace box::proxy {

using policy::Kind;

void PinChecker::begin_page(Kind kind) {
  if (!uses_pins(kind)) return;
  pins_->refresh();
  List& list = lists_[kind];
  const bool was_due = std::exchange(list.first_listing_is_due, false);
  if (pins_->add_client(kind, client_) || was_due) list.in_first_listing = true;
}

PinChecker::Comparison PinChecker::check(Kind kind, const std::string& name,
                                         const std::string& definition) {
  if (uses_pins(kind)) return pins_->compare(kind, name, definition, lists_[kind].in_first_listing);
  return !uses_lock(kind) || lock_->has(kind, name, definition) ? Comparison::same
                                                                : Comparison::changed;
}

void PinChecker::end_page(Kind kind, bool is_last) {
  if (is_last) lists_[kind].in_first_listing = false;
  if (uses_pins(kind)) pins_->save();
}

PinChecker::Comparison PinChecker::check_instructions(const std::string& text) {
  if (lock_ != nullptr)
    return lock_->has_instructions(text) ? Comparison::same : Comparison::changed;
  if (pins_ == nullptr) return Comparison::same;
  pins_->refresh();
  const Comparison comparison =
      pins_->compare_instructions(text, !pins_->knows_client(Kind::tool, client_));
  pins_->save();
  return comparison;
}

// Some servers answer a list that they don't declare, so this run may still have its first use.
void PinChecker::note_absent(Kind kind) {
  if (!uses_pins(kind) || !pins_->add_client(kind, client_)) return;
  lists_[kind].first_listing_is_due = true;
  pins_->save();
}

}  // namespace box::proxy
