#include "policy/pins.hpp"

#include <algorithm>
#include <utility>

#include "base/json/string.hpp"
#include "base/json/view.hpp"

namespace box::policy {
namespace {

using Comparison = PinStore::Comparison;

// A server may keep from an older client the fields that its revision lacks. Both definitions are
// canonical, so their keys come in one order.
bool is_same_or_older(json::View live, json::View locked) {
  static const Strings later{"annotations", "title", "outputSchema", "_meta", "icons", "execution"};
  json::Items next = live.items();
  for (const auto& [key, value] : locked.items()) {
    if ((*next).key.raw() == key.raw() && (*next).value.raw() == value.raw()) {
      ++next;
    } else if (!has(later, key.text())) {
      return false;
    }
  }
  return next == json::Items::end();
}

bool is_first_use(const Pins& pins, Kind kind, const std::string& name) {
  return !pins.accepted.definitions[kind].contains(name) &&
         !pins.pending.definitions[kind].contains(name);
}

bool has_definition(const Definitions& all, const std::string& name,
                    const std::string& definition) {
  const auto found = all.find(name);
  return found != all.end() && found->second == definition;
}

bool has_no_instructions_yet(const Pins& pins, bool first_contact) {
  return !pins.accepted.instructions ||
         (pins.accepted.instructions->empty() && first_contact && !pins.pending.instructions);
}

// These return about as many bytes as the pin file takes for it.
size_t stored_size(const std::string& name, const std::string& definition) {
  return json::quote(name).size() + definition.size() + 2;
}

size_t stored_size(const std::optional<std::string>& instructions) {
  return instructions ? json::quote(*instructions).size() : 0;
}

size_t stored_size(const Offer& offer) {
  size_t bytes = stored_size(offer.instructions);
  for (const Definitions& all : offer.definitions.values) {
    for (const auto& [name, definition] : all) bytes += stored_size(name, definition);
  }
  return bytes;
}

}  // namespace

std::string_view key_of(Kind kind) {
  return ByKind<std::string_view>{{"tools", "prompts", "resource_templates"}}[kind];
}

std::string_view noun_of(Kind kind) {
  return ByKind<std::string_view>{{"tool", "prompt", "resource template"}}[kind];
}

bool LockedOffers::has(Kind kind, const std::string& name, const std::string& definition) const {
  return std::ranges::any_of(offers, [&](const Offer& offer) {
    const auto found = offer.definitions[kind].find(name);
    return found != offer.definitions[kind].end() &&
           (found->second == definition ||
            is_same_or_older(json::View(definition), json::View(found->second)));
  });
}

bool LockedOffers::has_instructions(const std::string& text) const {
  return text.empty() || std::ranges::any_of(offers, [&](const Offer& offer) {
           return offer.instructions == text;
         });
}

void Pins::approve(const Offer& shown) {
  for (const Kind kind : kKinds) {
    for (const auto& [name, definition] : shown.definitions[kind]) {
      accepted.definitions[kind][name] = definition;
      if (has_definition(pending.definitions[kind], name, definition))
        pending.definitions[kind].erase(name);
    }
  }
  if (shown.instructions) accepted.instructions = shown.instructions;
  if (pending.instructions == shown.instructions) pending.instructions.reset();
}

void Pins::merge(const Pins& news) {
  for (const Offer* offer : {&news.accepted, &news.pending}) {
    const bool was_first_use = offer == &news.accepted;
    for (const Kind kind : kKinds) {
      for (const auto& [name, definition] : offer->definitions[kind]) {
        if (has_definition(accepted.definitions[kind], name, definition)) continue;
        Offer& target = was_first_use && is_first_use(*this, kind, name) ? accepted : pending;
        target.definitions[kind][name] = definition;
      }
    }
    if (!offer->instructions || offer->instructions == accepted.instructions) continue;
    if (was_first_use && has_no_instructions_yet(*this, true)) {
      accepted.instructions = offer->instructions;
    } else if (!offer->instructions->empty()) {
      pending.instructions = offer->instructions;
    }
  }
  for (const Kind kind : kKinds)
    clients[kind].insert(news.clients[kind].begin(), news.clients[kind].end());
}

void PinStore::load(Pins stored) {
  pins_ = std::move(stored);
  pins_.merge(unsaved_);
  bytes_ = stored_size(pins_.accepted) + stored_size(pins_.pending);
}

bool PinStore::make_room(size_t more, size_t less) {
  if (bytes_ + more - less > kMaxBytes) return false;
  bytes_ += more - less;
  return true;
}

bool PinStore::knows_client(Kind kind, const std::string& client) const {
  return pins_.clients[kind].contains(client);
}

bool PinStore::add_client(Kind kind, const std::string& client) {
  if (!pins_.clients[kind].insert(client).second) return false;
  unsaved_.clients[kind].insert(client);
  return true;
}

Comparison PinStore::compare(Kind kind, const std::string& name, const std::string& definition,
                             bool first_contact) {
  const Definitions& accepted = pins_.accepted.definitions[kind];
  if (has_definition(accepted, name, definition)) return Comparison::same;
  if (first_contact && is_first_use(pins_, kind, name)) {
    if (!make_room(stored_size(name, definition), 0)) return Comparison::no_room;
    pins_.accepted.definitions[kind][name] = unsaved_.accepted.definitions[kind][name] = definition;
    return Comparison::same;
  }
  Definitions& pending = pins_.pending.definitions[kind];
  if (!has_definition(pending, name, definition)) {
    const size_t replaced = pending.contains(name) ? stored_size(name, pending[name]) : 0;
    if (!make_room(stored_size(name, definition), replaced)) return Comparison::no_room;
    pending[name] = unsaved_.pending.definitions[kind][name] = definition;
  }
  return accepted.contains(name) ? Comparison::changed : Comparison::added;
}

Comparison PinStore::compare_instructions(const std::string& text, bool first_contact) {
  if (text == pins_.accepted.instructions) return Comparison::same;
  if (has_no_instructions_yet(pins_, first_contact)) {
    if (!make_room(stored_size(text), 0)) return Comparison::no_room;
    pins_.accepted.instructions = unsaved_.accepted.instructions = text;
    return Comparison::same;
  }
  if (text.empty()) return Comparison::same;
  if (text != pins_.pending.instructions) {
    if (!make_room(stored_size(text), stored_size(pins_.pending.instructions)))
      return Comparison::no_room;
    pins_.pending.instructions = unsaved_.pending.instructions = text;
  }
  return Comparison::changed;
}

}  // namespace box::policy
