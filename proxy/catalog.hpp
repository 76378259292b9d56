#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "audit/journal.hpp"
#include "policy/pins.hpp"
#include "policy/policy.hpp"

namespace box::proxy {

// What the server offers now, held against its pins.
class Catalog {
 public:
  struct Setup {
    const policy::Policy& policy;
    const Masker& masker;
    audit::Journal& journal;
    policy::PinStore* pins;            // Null if nothing is pinned.
    const policy::LockedOffers* lock;  // If there is one, it stands in for the pins.
    std::function<void(std::string_view)> note;
  };

  explicit Catalog(Setup setup) : setup_(std::move(setup)) {}

  // Whether a call can be judged only once its tool's definition has been seen.
  bool judges_calls() const { return blocks() || setup_.policy.tools.goes_by_hints(); }

  void set_client(json::View capabilities);
  // One page of a listing.
  void take_page(json::View result);
  // Whether the instructions of this opening may be shown.
  bool take_instructions(json::View result);
  // Only one listing is a first use, even if it was never finished.
  void begin_listing() { in_first_listing_ = false; }
  void forget() {
    tools_.clear();
    begin_listing();
  }

  // Nothing if the tool was listed and is fine.
  std::optional<policy::Refusal> check(const std::string& tool) const;

 private:
  struct Tool {
    bool differs = false;
    bool reads_only = false;
  };

  bool blocks() const { return setup_.policy.pin == policy::Pin::block; }
  std::string_view cure() const;
  bool with_pins(const std::function<void(policy::Pins&)>& change);
  bool is_news(const json::Object& record);

  Setup setup_;
  std::string client_kind_ = "none";
  bool in_first_listing_ = false;
  std::unordered_map<std::string, Tool> tools_;
  std::set<std::string> recorded_;
};

}  // namespace box::proxy
