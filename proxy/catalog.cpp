#include "proxy/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.hpp"
#include "base/json_edit.hpp"
#include "base/terminal.hpp"
#include "proxy/limits.hpp"
#include "proxy/message.hpp"

namespace box::proxy {
namespace {

using Standing = policy::Pins::Standing;

constexpr size_t kMaxTools = 10'000;
constexpr size_t kMaxRecorded = 1000;

bool has_invisible(json::View value) {
  const std::string text = value.text();
  for (std::string_view rest = text; !rest.empty();) {
    const char32_t character = take_character(rest);
    if (is_unprintable(character) && character != '\n' && character != '\t' && character != '\r')
      return true;
  }
  for (const json::Item& item : value.items()) {
    if (has_invisible(item.key) || has_invisible(item.value)) return true;
  }
  return false;
}

// Each name that a client could read in the page, with its tool.
std::vector<std::pair<std::string, json::View>> tools_in(json::View result) {
  std::vector<std::pair<std::string, json::View>> tools;
  for (const auto& [key, list] : result.items()) {
    if (!list.is_array() || !reads_as(key.text(), "tools")) continue;
    for (const json::Item& tool : list.items()) {
      for (const auto& [field, name] : tool.value.items()) {
        const bool named = reads_as(field.text(), "name") && name.raw().size() <= kMaxNameBytes;
        if (named && tools.size() < kMaxTools) tools.emplace_back(name.text(), tool.value);
      }
    }
  }
  return tools;
}

}  // namespace

void Catalog::set_client(json::View capabilities) {
  if (capabilities) client_kind_ = sha256_hex(json::canonical(capabilities)).substr(0, 16);
}

// False if they could not be checked.
bool Catalog::with_pins(const std::function<void(policy::Pins&)>& change) {
  if (setup_.pins == nullptr || setup_.lock != nullptr || setup_.policy.pin == policy::Pin::off)
    return true;
  try {
    setup_.pins->update(change);
    return true;
  } catch (const std::exception& error) {
    setup_.note(error.what());
    return false;
  }
}

std::string_view Catalog::cure() const {
  return setup_.lock != nullptr ? "'mcp-box lock --check'" : "'mcp-box approve SERVER'";
}

bool Catalog::is_news(const json::Object& record) {
  if (recorded_.size() >= kMaxRecorded) recorded_.clear();
  return recorded_.insert(sha256_hex(record.members())).second;
}

void Catalog::take_page(json::View result) {
  const auto listed = tools_in(result);
  Words definitions;
  for (const auto& tool : listed) {
    const auto masked = setup_.masker.in_json(tool.second.raw());
    definitions.push_back(json::canonical(masked ? json::View(*masked) : tool.second));
  }
  Words changed;
  Words added;
  const bool checked = with_pins([&](policy::Pins& pins) {
    in_first_listing_ = pins.client_kinds.insert(client_kind_).second || in_first_listing_;
    for (size_t at = 0; at < listed.size(); ++at) {
      const Standing standing = pins.meet_tool(setup_.masker.in_text(listed[at].first),
                                               definitions[at], in_first_listing_);
      if (standing == Standing::changed) changed.push_back(listed[at].first);
      if (standing == Standing::added) added.push_back(listed[at].first);
    }
  });
  for (size_t at = 0; setup_.lock != nullptr && at < listed.size(); ++at) {
    if (!setup_.lock->has_tool(setup_.masker.in_text(listed[at].first), definitions[at]))
      changed.push_back(listed[at].first);
  }
  in_first_listing_ = in_first_listing_ && result["nextCursor"].is_string();

  std::set<std::string> differing(changed.begin(), changed.end());
  differing.insert(added.begin(), added.end());
  if (tools_.size() > kMaxTools) forget();
  Words names;
  Words reading;
  Words invisible;
  for (const auto& [name, tool] : listed) {
    tools_[name] = {!checked || differing.contains(name),
                    tool["annotations"]["readOnlyHint"].is_true()};
    names.push_back(name);
    if (tools_[name].reads_only) reading.push_back(name);
    if (has_invisible(tool)) invisible.push_back(name);
  }

  std::sort(definitions.begin(), definitions.end());
  json::Object record;
  record.text("sha256", sha256_hex(json::array(definitions)))
      .texts("names", names)
      .texts("read_only", reading);
  record.texts("changed", changed)
      .texts("added", added)
      .flag("blocked", blocks() && !differing.empty());
  if (!invisible.empty()) record.texts("invisible", invisible);
  if (!is_news(record)) return;
  setup_.journal.tools(record);
  if (!differing.empty()) {
    setup_.note(fmt::format("{}: these tools differ from their pins: {}. {} shows how",
                            blocks() ? "blocked" : "warning",
                            join({differing.begin(), differing.end()}, ", "), cure()));
  }
  for (const auto& [name, tool] : listed) {
    if (!has(invisible, name)) continue;
    setup_.note(
        fmt::format("warning: the tool '{}' has characters that you can't see and a model can: {}",
                    name, head(setup_.masker.in_text(json::canonical(tool)), 2000)));
  }
}

bool Catalog::take_instructions(json::View result) {
  std::string text;
  bool invisible = false;
  for (const auto& [key, value] : result.items()) {
    if (!reads_as(key.text(), "instructions") || value.is_null()) continue;
    text += setup_.masker.in_text(value.plain());
    invisible = invisible || has_invisible(value);
  }
  bool changed = setup_.lock != nullptr && !setup_.lock->has_instructions(text);
  const bool checked = with_pins([&](policy::Pins& pins) {
    changed = pins.meet_instructions(text, !pins.client_kinds.contains(client_kind_)) ==
              Standing::changed;
  });
  json::Object record;
  record.text("instructions", sha256_hex(text))
      .flag("instructions_changed", changed)
      .flag("blocked", blocks() && changed);
  if (!text.empty() && is_news(record)) {
    setup_.journal.tools(record);
    if (changed) {
      setup_.note(fmt::format("{}: the server's instructions differ from their pin. {} shows how",
                              blocks() ? "blocked" : "warning", cure()));
    }
    if (invisible)
      setup_.note(
          "warning: the server's instructions have characters that you can't see and a model "
          "can: " +
          printable(head(text, 2000)));
  }
  return !blocks() || text.empty() || (checked && !changed);
}

std::optional<policy::Refusal> Catalog::check(const std::string& tool) const {
  if (!judges_calls()) return std::nullopt;
  const auto found = tools_.find(tool);
  const bool listed = found != tools_.end();
  if (blocks() && (!listed || found->second.differs)) {
    return policy::Refusal{
        "pin",
        fmt::format(
            "the tool '{}' is blocked by the rule pin: {}", tool,
            !listed ? "the server does not list it"
            : setup_.lock != nullptr
                ? "its definition is not the locked one, until the user runs 'mcp-box lock'"
                : "its definition is not the approved one, until the user runs 'mcp-box approve'")};
  }
  if (setup_.policy.tools.goes_by_hints() && (!listed || !found->second.reads_only))
    return policy::not_read_only(tool);
  return std::nullopt;
}

}  // namespace box::proxy
