#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "audit/write/journal.hpp"
#include "policy/policy.hpp"
#include "proxy/conversation/page_report.hpp"
#include "proxy/conversation/pin_checker.hpp"
#include "proxy/protocol/message.hpp"

namespace box::proxy {

// Knows which tools, prompts and resource templates the server offers now, and which of them the
// client may see and use. Under `pin: block`, whatever it has not checked is left out.
class Catalog {
 public:
  struct Setup {
    const policy::Policy& policy;
    const Masker& masker;
    audit::Journal& journal;
    policy::PinStore* pins;            // This is null if nothing is pinned.
    const policy::LockedOffers* lock;  // If there is one, it stands in for the pins.
    std::function<void(std::string_view)> note;
  };

  explicit Catalog(Setup setup);

  // A server may offer other tools to a client with other capabilities, so pins are kept for each.
  void set_client(json::View capabilities);
  // Says that the first page of this list is being asked for.
  void begin_listing(policy::Kind kind);
  // Says that the list may have changed, so nothing in it counts as listed any more.
  void forget(policy::Kind kind);
  void forget_all();
  // Says that the listing was given up for this reason, which a refusal then names.
  void cut_short(policy::Kind kind, std::string reason) {
    lists_[kind].problem = std::move(reason);
  }

  // Checks each list in a reply that only mcp-box reads.
  void take_lists(const Message& reply);
  // Checks a reply to the client. Returns it without what the client may not see, or nothing if it
  // passes whole. `is_handshake` says that it answers `initialize` or `server/discover`.
  std::optional<std::string> screen(const Message& reply, bool is_handshake);

  // Returns why this tool or prompt may not be used, judged by what was listed.
  std::optional<policy::Refusal> check(policy::Kind kind, const std::string& name) const;
  // Returns true if the server has listed the tool with a readOnlyHint.
  bool says_read_only(const std::string& tool) const;

 private:
  enum class Status { same, differs, unchecked };
  struct Item {
    Status status = Status::same;
    bool reads_only = false;
    uint64_t listing = 0;  // It was last seen in the listing with this number.
  };
  struct List {
    std::map<std::string, Item> items;
    uint64_t listing = 0;
    bool is_from_start = false;  // This listing began at its first page.
    bool is_too_long = false;    // A whole page went unchecked.
    std::string problem;         // This says why an item may be unchecked or missing.
  };

  bool blocks() const { return setup_.policy.pin == policy::PinMode::block; }
  bool needs_listing(policy::Kind kind) const;
  std::string_view fix() const;
  void take_page(policy::Kind kind, json::View result);
  void take_item(json::View item, bool has_pins, PageReport& report);
  bool take_instructions(json::View result);
  bool take_instruction_text(json::View value);
  void warn_of_unlisted_names();
  bool is_news(const json::Object& record);

  Setup setup_;
  PinChecker pins_;
  policy::ByKind<List> lists_;
  std::set<std::string> recorded_;
  bool has_checked_names_ = false;
};

}  // namespace box::proxy
