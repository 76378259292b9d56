#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace box::policy {

// These are the kinds of definition that are pinned.
enum class Kind { tool, prompt, resource_template };
inline constexpr std::array kKinds{Kind::tool, Kind::prompt, Kind::resource_template};

// Returns "tools", "prompts" or "resource_templates", as files and records spell the kind.
std::string_view key_of(Kind kind);
// Returns "tool", "prompt" or "resource template".
std::string_view noun_of(Kind kind);

// Holds one value for each kind.
template <typename Value>
struct ByKind {
  Value& operator[](Kind kind) { return values[static_cast<size_t>(kind)]; }
  const Value& operator[](Kind kind) const { return values[static_cast<size_t>(kind)]; }
  bool operator==(const ByKind&) const = default;

  std::array<Value, kKinds.size()> values{};
};

// Maps each name to its definition, as canonical JSON.
using Definitions = std::map<std::string, std::string>;

// Holds all that a server tells the model: its definitions and its instructions.
struct Offer {
  bool empty() const { return *this == Offer(); }
  bool operator==(const Offer&) const = default;

  ByKind<Definitions> definitions;
  std::optional<std::string> instructions;  // This has no value until a handshake was seen.
};

// Holds what a server offered each kind of client when a project was locked.
struct LockedOffers {
  // A lock from before prompts and resource templates were locked covers only tools.
  bool covers(Kind kind) const { return kind == Kind::tool || !tools_only; }
  bool has(Kind kind, const std::string& name, const std::string& definition) const;
  bool has_instructions(const std::string& text) const;

  std::vector<Offer> offers;
  bool tools_only = false;
};

// Holds what the user has accepted of one server, and the changes that wait for approval.
struct Pins {
  // Accepts what the user was shown, and nothing that came since.
  void approve(const Offer& shown);
  // Adds what another process has seen. Where that differs from what is accepted here, it waits.
  void merge(const Pins& news);
  bool operator==(const Pins&) const = default;

  Offer accepted;
  Offer pending;
  // These kinds of client have had their first listing. A server may offer a new kind more.
  ByKind<std::set<std::string>> clients;
};

// Compares what a server offers with its pins, in memory. It accepts what is a first use, and keeps
// each difference for the user to see. A subclass keeps the pins between runs.
class PinStore {
 public:
  // Pins past this size would not fit in their file.
  static constexpr size_t kMaxBytes = size_t{15} << 20;

  // Says how a definition compares with its pin. With `no_room`, it could not be stored.
  enum class Comparison { same, changed, added, no_room };

  virtual ~PinStore() = default;

  // Takes in what other processes have changed. Throws if the pins can't be read or kept.
  virtual void refresh() {}
  // Starts to store what is new.
  virtual void save() {}

  bool knows_client(Kind kind, const std::string& client) const;
  // Returns true if this is the first listing for that kind of client.
  bool add_client(Kind kind, const std::string& client);
  // These two compare with the pins. With `first_contact`, what has no pin yet is accepted.
  Comparison compare(Kind kind, const std::string& name, const std::string& definition,
                     bool first_contact);
  Comparison compare_instructions(const std::string& text, bool first_contact);

 protected:
  // Replaces the pins with these and what is still unsaved.
  void load(Pins stored);
  size_t bytes() const { return bytes_; }

  Pins unsaved_;

 private:
  bool make_room(size_t more, size_t less);

  Pins pins_;
  size_t bytes_ = 0;
};

}  // namespace box::policy
