#include "policy/pins.hpp"

#include <algorithm>

#include "base/json_view.hpp"

namespace box::policy {
namespace {

// A server may keep from an older client the fields that its revision lacks.
bool is_same_or_older(json::View live, json::View locked) {
  static const Words later{"annotations", "title", "outputSchema", "_meta", "icons", "execution"};
  for (const auto& [key, value] : live.items()) {
    if (locked[key.text()].raw() != value.raw()) return false;
  }
  for (const auto& [key, value] : locked.items()) {
    if (!live[key.text()] && !has(later, key.text())) return false;
  }
  return true;
}

}  // namespace

bool LockedOffers::has_tool(const std::string& name, const std::string& definition) const {
  return std::any_of(offers.begin(), offers.end(), [&](const Offer& offer) {
    const auto found = offer.tools.find(name);
    return found != offer.tools.end() &&
           (found->second == definition ||
            is_same_or_older(json::View(definition), json::View(found->second)));
  });
}

bool LockedOffers::has_instructions(const std::string& text) const {
  return text.empty() || std::any_of(offers.begin(), offers.end(), [&](const Offer& offer) {
           return offer.instructions == text;
         });
}

Pins::Standing Pins::meet_tool(const std::string& name, const std::string& definition,
                               bool first_contact) {
  const auto known = accepted.tools.find(name);
  if (known == accepted.tools.end() && first_contact && !pending.tools.contains(name)) {
    accepted.tools[name] = definition;
    return Standing::same;
  }
  if (known != accepted.tools.end() && known->second == definition) return Standing::same;
  pending.tools[name] = definition;
  return known == accepted.tools.end() ? Standing::added : Standing::changed;
}

Pins::Standing Pins::meet_instructions(const std::string& text, bool first_contact) {
  if (!accepted.instructions ||
      (accepted.instructions->empty() && first_contact && !pending.instructions)) {
    accepted.instructions = text;
    return Standing::same;
  }
  if (text.empty() || text == accepted.instructions) return Standing::same;
  pending.instructions = text;
  return Standing::changed;
}

void Pins::approve(const Offer& shown) {
  for (const auto& tool : shown.tools) {
    accepted.tools[tool.first] = tool.second;
    std::erase_if(pending.tools, [&](const auto& waiting) { return waiting == tool; });
  }
  if (shown.instructions) accepted.instructions = shown.instructions;
  if (pending.instructions == shown.instructions) pending.instructions.reset();
}

}  // namespace box::policy
