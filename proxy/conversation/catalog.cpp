#include "proxy/conversation/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/json/edit.hpp"
#include "base/json/string.hpp"
#include "base/text/digest.hpp"
#include "base/text/terminal.hpp"
#include "proxy/protocol/definitions.hpp"
#include "proxy/protocol/limits.hpp"

namespace box::proxy {
namespace {

using policy::Kind;
using Comparison = PinChecker::Comparison;

constexpr size_t kMaxRecorded = 1000;
constexpr size_t kShownInstructionBytes = 2000;

std::string too_many(Kind kind) {
  return fmt::format("the server offers more than the limit of {} {}s", kMaxDefinitions,
                     noun_of(kind));
}

std::string no_room() {
  return fmt::format("the server's pins are past their limit of {} MiB",
                     policy::PinStore::kMaxBytes >> 20U);
}

size_t count_items(const std::vector<json::View>& lists) {
  size_t count = 0;
  for (const json::View list : lists) {
    for ([[maybe_unused]] const json::Item& item : list.items()) ++count;
  }
  return count;
}

}  // namespace

Catalog::Catalog(Setup setup)
    : setup_(std::move(setup)),
      pins_(setup_.policy.pin == policy::PinMode::off ? nullptr : setup_.pins, setup_.lock) {}

void Catalog::set_client(json::View capabilities) {
  if (capabilities) pins_.set_client(sha256_hex(json::canonical(capabilities)).substr(0, 16));
}

void Catalog::begin_listing(Kind kind) {
  List& list = lists_[kind];
  if (list.is_too_long || list.items.size() == kMaxDefinitions) forget(kind);
  ++list.listing;
  list.is_from_start = true;
  list.problem.clear();
  pins_.begin_listing(kind);
}

void Catalog::forget(Kind kind) {
  lists_[kind] = {};
  pins_.begin_listing(kind);
}

void Catalog::forget_all() {
  for (const Kind kind : policy::kKinds) forget(kind);
}

bool Catalog::needs_listing(Kind kind) const {
  return blocks() || (kind == Kind::tool && setup_.policy.tools.goes_by_hints());
}

std::string_view Catalog::fix() const {
  return pins_.has_lock() ? "'mcp-box lock --check'" : "'mcp-box approve SERVER'";
}

bool Catalog::is_news(const json::Object& record) {
  if (recorded_.size() >= kMaxRecorded) recorded_.clear();
  return recorded_.insert(sha256_hex(record.members())).second;
}

void Catalog::take_lists(const Message& reply) {
  if (!reply.may_be_list) return;
  for (const Kind kind : policy::kKinds) take_page(kind, reply.result);
}

// Clients match the id "7" to 7, so any reply could be taken for a list or a handshake.
std::optional<std::string> Catalog::screen(const Message& reply, bool is_handshake) {
  take_lists(reply);
  std::optional<std::string> edited;
  const auto line = [&] { return edited ? std::string_view(*edited) : reply.line; };
  for (const Kind kind : policy::kKinds) {
    const bool by_name = kind == Kind::tool && setup_.policy.tools.restricts();
    if (!reply.may_be_list || !(by_name || needs_listing(kind))) continue;
    auto filtered = filter_definitions(line(), list_kind(kind), [&](const std::string& name) {
      return !(by_name && setup_.policy.tools.check(name)) && !check(kind, name);
    });
    if (filtered) edited = std::move(filtered);
  }
  if (!reply.result.is_object()) return edited;
  if ((reply.may_be_handshake || is_handshake) && !take_instructions(reply.result)) {
    edited = with_only(line(), json::View(trim(line()))["result"], "instructions", "");
  }
  for (const Kind kind : policy::kKinds) {
    if (is_handshake && !reply.result["capabilities"][list_kind(kind).capability])
      pins_.note_absent(kind);
  }
  return edited;
}

void Catalog::take_page(Kind kind, json::View result) {
  const std::vector<json::View> pages = definition_lists(result, list_kind(kind));
  if (pages.empty()) return;
  List& list = lists_[kind];
  PageReport report{.kind = kind, .blocks = blocks()};
  try {
    pins_.begin_page(kind);
  } catch (const Error& error) {
    report.unchecked = error.what();
  }
  const bool has_pins = report.unchecked.empty();
  if (count_items(pages) > kMaxDefinitions) {
    list.is_too_long = true;
    report.unchecked = too_many(kind);
  } else {
    for (const json::View page : pages) {
      for (const json::Item& item : page.items()) take_item(item.value, has_pins, report);
    }
  }
  const bool is_last = !result["nextCursor"].is_string();
  pins_.end_page(kind, is_last);
  if (!report.unchecked.empty()) list.problem = report.unchecked;
  if (kind == Kind::tool && is_last && list.is_from_start && list.problem.empty())
    warn_of_unlisted_names();

  if (kind != Kind::tool && report.names.empty() && report.unchecked.empty()) return;
  const json::Object record = report.describe();
  if (!is_news(record)) return;
  setup_.journal.tools(record);
  for (const std::string& warning : report.warnings(fix())) setup_.note(warning);
}

void Catalog::take_item(json::View item, bool has_pins, PageReport& report) {
  const Kind kind = report.kind;
  List& list = lists_[kind];
  const auto name = definition_name(list_kind(kind), item);
  if (!name) {
    report.unchecked =
        fmt::format("a {} has no name that every client would read alike", noun_of(kind));
    return;
  }
  if (list.items.size() == kMaxDefinitions && !list.items.contains(*name)) {
    report.unchecked = too_many(kind);
    return;
  }
  const bool is_too_large = item.raw().size() > kMaxDefinitionBytes;
  // Pins and locks are stored, and a lock is shared, so they hold no secret.
  const auto masked = setup_.masker.in_json(item.raw());
  std::string definition = is_too_large ? "" : json::canonical(masked ? json::View(*masked) : item);
  Status status = Status::unchecked;
  if (is_too_large) {
    report.unchecked = fmt::format("a {} is larger than the limit of {} MiB", noun_of(kind),
                                   kMaxDefinitionBytes >> 20U);
  } else if (nesting_depth(definition) > kMaxDefinitionDepth) {
    report.unchecked = fmt::format("a {} is nested deeper than the limit of {}", noun_of(kind),
                                   kMaxDefinitionDepth);
  } else if (has_pins) {
    const Comparison comparison = pins_.check(kind, setup_.masker.in_text(*name), definition);
    if (comparison == Comparison::changed) report.changed.insert(*name);
    if (comparison == Comparison::added) report.added.insert(*name);
    if (comparison == Comparison::no_room) {
      report.unchecked = no_room();
    } else {
      status = comparison == Comparison::same ? Status::same : Status::differs;
    }
  }

  // Where a listing has one name twice, the worse of the two counts.
  const bool reads_only = item["annotations"]["readOnlyHint"].is_true();
  const auto [entry, is_new] = list.items.try_emplace(*name);
  Item& known = entry->second;
  if (is_new || known.listing != list.listing) known = {status, reads_only, list.listing};
  known.status = std::max(known.status, status);
  known.reads_only = known.reads_only && reads_only;

  report.names.push_back(*name);
  if (reads_only) report.read_only.push_back(*name);
  if (has_invisible(definition)) report.invisible[*name] = definition;
  if (masked && setup_.masker.in_json(item.raw(), Masker::Scope::distinctive))
    report.with_secrets.push_back(*name);
  report.definitions.push_back(std::move(definition));
}

// A name that matches nothing is most often a slip, and then it protects nothing.
void Catalog::warn_of_unlisted_names() {
  if (std::exchange(has_checked_names_, true)) return;
  const Strings unmatched = setup_.policy.tools.unmatched_names(
      [&](const std::string& name) { return lists_[Kind::tool].items.contains(name); });
  if (unmatched.empty()) return;
  setup_.note(fmt::format(
      "warning: the policy names tools that the server does not list: {}. Check their spelling",
      join(unmatched, ", ")));
}

// Returns false if the instructions must be left out.
bool Catalog::take_instructions(json::View result) {
  json::View only;
  for (const auto& [key, value] : result.items()) {
    if (!reads_as(key.text(), "instructions") || value.is_null()) continue;
    if (only && only.raw() != value.raw()) {
      setup_.note("warning: the server gave two sets of instructions, which can't be checked");
      return !blocks();
    }
    only = value;
  }
  return take_instruction_text(only);
}

bool Catalog::take_instruction_text(json::View value) {
  const std::string text = setup_.masker.in_text(value.plain());
  bool changed = false;
  std::string unchecked;
  try {
    const Comparison comparison = pins_.check_instructions(text);
    changed = comparison == Comparison::changed;
    if (comparison == Comparison::no_room) unchecked = no_room();
  } catch (const Error& error) {
    unchecked = error.what();
  }
  const bool is_blocked = blocks() && !text.empty() && (changed || !unchecked.empty());
  json::Object record;
  record.text("instructions", sha256_hex(text))
      .flag("instructions_changed", changed)
      .flag("blocked", is_blocked);
  if (!unchecked.empty()) record.text("unchecked", unchecked);
  if (text.empty() || !is_news(record)) return !is_blocked;
  setup_.journal.tools(record);
  const std::string_view heading = blocks() ? "blocked" : "warning";
  if (changed) {
    setup_.note(fmt::format("{}: the server's instructions differ from their pin. {} shows how",
                            heading, fix()));
  }
  if (!unchecked.empty())
    setup_.note(
        fmt::format("{}: the server's instructions were not checked: {}", heading, unchecked));
  if (has_invisible(json::quote(text))) {
    setup_.note(
        "warning: the server's instructions have characters that you can't see and a model can: " +
        printable(head(text, kShownInstructionBytes)));
  }
  return !is_blocked;
}

std::optional<policy::Refusal> Catalog::check(Kind kind, const std::string& name) const {
  if (!needs_listing(kind)) return std::nullopt;
  const List& list = lists_[kind];
  const auto found = list.is_too_long ? list.items.end() : list.items.find(name);
  const bool listed = found != list.items.end();
  if (blocks() && (!listed || found->second.status != Status::same)) {
    std::string why = list.problem.empty() ? "the server does not list it"
                                           : "it was not checked: " + list.problem;
    if (listed && found->second.status == Status::differs) {
      why = pins_.has_lock()
                ? "its definition is not the locked one, until the user runs 'mcp-box lock'"
                : "its definition is not the approved one, until the user runs 'mcp-box approve'";
    }
    return policy::Refusal{
        "pin", fmt::format("the {} '{}' is blocked by the rule pin: {}", noun_of(kind), name, why)};
  }
  if (kind == Kind::tool && setup_.policy.tools.goes_by_hints() &&
      (!listed || !found->second.reads_only))
    return policy::not_read_only(name);
  return std::nullopt;
}

bool Catalog::says_read_only(const std::string& tool) const {
  const auto found = lists_[Kind::tool].items.find(tool);
  return found != lists_[Kind::tool].items.end() && found->second.reads_only;
}

}  // namespace box::proxy
