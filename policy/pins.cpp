#include "policy/pins.hpp"

namespace box::policy {

Pins::Standing Pins::meet_tool(const std::string& name, const std::string& definition,
                               bool first_contact) {
  const auto known = accepted.tools.find(name);
  if (known == accepted.tools.end() && first_contact && !pending.tools.contains(name)) {
    accepted.tools[name] = definition;
    return Standing::first_use;
  }
  if (known != accepted.tools.end() && known->second == definition) return Standing::same;
  pending.tools[name] = definition;
  return known == accepted.tools.end() ? Standing::added : Standing::changed;
}

Pins::Standing Pins::meet_instructions(const std::string& text, bool first_contact) {
  if (!accepted.instructions ||
      (accepted.instructions->empty() && first_contact && !pending.instructions)) {
    accepted.instructions = text;
    return Standing::first_use;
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
