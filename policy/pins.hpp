#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace box::policy {

// What a server tells the model, as canonical JSON.
struct Offer {
  std::map<std::string, std::string> tools;
  std::optional<std::string> instructions;  // No value until an opening was seen.

  bool empty() const { return tools.empty() && !instructions; }
  bool operator==(const Offer&) const = default;
};

// What a server offered each kind of client when a project was locked.
struct LockedOffers {
  bool has_tool(const std::string& name, const std::string& definition) const;
  bool has_instructions(const std::string& text) const;

  std::vector<Offer> offers;
};

struct Pins {
  enum class Standing { same, changed, added };

  // These take in what is a first use, and keep a difference for the user to see. `first_contact`
  // is for a kind of client that has not been seen, to which a server may rightly offer more.
  Standing meet_tool(const std::string& name, const std::string& definition, bool first_contact);
  Standing meet_instructions(const std::string& text, bool first_contact);
  // Accepts what the user was shown, and nothing that came since.
  void approve(const Offer& shown);

  bool operator==(const Pins&) const = default;

  Offer accepted;
  Offer pending;
  std::set<std::string> client_kinds;
};

class PinStore {
 public:
  virtual ~PinStore() = default;
  // Reads the pins, applies the change and keeps the result, as one step. Throws if it can't.
  virtual void update(const std::function<void(Pins&)>& change) = 0;
};

}  // namespace box::policy
