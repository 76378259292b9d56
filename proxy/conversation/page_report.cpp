#include "proxy/conversation/page_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/json/string.hpp"
#include "base/text/digest.hpp"
#include "base/text/terminal.hpp"

namespace box::proxy {
namespace {

// Each list of names in a record holds this much.
constexpr size_t kRecordedNameBytes = size_t{32} << 10;
constexpr size_t kNamesInWarning = 20;
constexpr size_t kShownInvisible = 5;
constexpr size_t kShownDefinitionBytes = 2000;

std::string some_of(Strings names) {
  const size_t more = names.size() - std::min(names.size(), kNamesInWarning);
  names.resize(names.size() - more);
  return join(names, ", ") + (more > 0 ? fmt::format(" and {} more", more) : "");
}

}  // namespace

json::Object PageReport::describe() const {
  json::Object record;
  if (kind != policy::Kind::tool) record.text("kind", key_of(kind));
  std::vector<std::string_view> sorted(definitions.begin(), definitions.end());
  std::ranges::sort(sorted);
  record.text("sha256", sha256_hex(fmt::format("[{}]", fmt::join(sorted, ","))));

  size_t left_out = 0;
  const auto add = [&](std::string_view key, const auto& all) {
    Strings kept;
    size_t bytes = 0;
    for (const std::string& name : all) {
      std::string quoted = json::quote(name);
      if ((bytes += quoted.size() + 1) > kRecordedNameBytes) break;
      kept.push_back(std::move(quoted));
    }
    left_out += all.size() - kept.size();
    record.raw(key, json::array(kept));
  };
  add("names", names);
  if (kind == policy::Kind::tool) add("read_only", read_only);
  add("changed", changed);
  add("added", added);
  record.flag("blocked", blocks && !(changed.empty() && added.empty() && unchecked.empty()));
  Strings with_invisible;
  for (const auto& entry : invisible) with_invisible.push_back(entry.first);
  if (!with_invisible.empty()) add("invisible", with_invisible);
  if (!unchecked.empty()) record.text("unchecked", unchecked);
  if (left_out > 0) record.number("more", left_out);
  return record;
}

Strings PageReport::warnings(std::string_view fix) const {
  const std::string_view noun = noun_of(kind);
  const std::string_view heading = blocks ? "blocked" : "warning";
  Strings lines;
  std::set<std::string> differing = changed;
  differing.insert(added.begin(), added.end());
  if (!differing.empty()) {
    lines.push_back(fmt::format("{}: these {}s differ from their pins: {}. {} shows how", heading,
                                noun, some_of({differing.begin(), differing.end()}), fix));
  }
  if (!unchecked.empty())
    lines.push_back(fmt::format("{}: some {}s were not checked: {}", heading, noun, unchecked));
  if (!with_secrets.empty()) {
    lines.push_back(fmt::format(
        "warning: these {}s have a secret in their definitions, which are never masked: {}", noun,
        some_of(with_secrets)));
  }
  size_t shown = 0;
  for (const auto& [name, definition] : invisible) {
    if (++shown > kShownInvisible) break;
    lines.push_back(
        fmt::format("warning: the {} '{}' has characters that you can't see and a model can: {}",
                    noun, name, printable(head(definition, kShownDefinitionBytes))));
  }
  return lines;
}

}  // namespace box::proxy
