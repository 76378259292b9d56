#include "config/pin_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/json/object.hpp"
#include "base/json/scanner.hpp"
#include "base/os/paths.hpp"

namespace box::config {
namespace {

using policy::Kind;

Path pins_folder() {
  return state_folder() / "pins";
}

std::string clients_key(Kind kind) {
  return kind == Kind::tool ? "clients" : fmt::format("{}_clients", policy::key_of(kind));
}

// The first release pinned only tools, so the other kinds may be missing.
bool is_whole_offer(json::View offer) {
  if (!offer["tools"] || (offer["instructions"] && !offer["instructions"].is_string()))
    return false;
  for (const Kind kind : policy::kKinds) {
    const json::View definitions = offer[policy::key_of(kind)];
    if (definitions && !definitions.is_object()) return false;
    for (const json::Item& definition : definitions.items()) {
      if (!definition.value.is_object()) return false;
    }
  }
  return true;
}

// Returns the file's text, or nothing if there is no file. Throws if it is damaged.
std::optional<std::string> read_whole_pins(const Path& path) {
  std::error_code ignored;
  const auto status = std::filesystem::symlink_status(path, ignored);
  if (status.type() == std::filesystem::file_type::not_found) return std::nullopt;
  const std::string text = is_regular_file(status_of(path)) ? read_file(path).value_or("") : "";
  const json::View stored = json::parse(text);
  if (stored["v"].count() != 1U || !stored["server"].is_string() || !stored["clients"].is_array() ||
      !is_whole_offer(stored["accepted"]) || !is_whole_offer(stored["pending"])) {
    throw Failure(fmt::format(
        "the pin file {} is damaged, and can't be read; restore it, or delete it to pin anew",
        path.string()));
  }
  return std::string(trim(text));
}

policy::Offer offer_in(json::View stored) {
  policy::Offer offer;
  for (const Kind kind : policy::kKinds) {
    for (const auto& [name, definition] : stored[policy::key_of(kind)].items())
      offer.definitions[kind][name.text()] = definition.raw();
  }
  if (stored["instructions"]) offer.instructions = stored["instructions"].text();
  return offer;
}

json::Object describe(const policy::Offer& offer) {
  json::Object fields;
  if (offer.instructions) fields.text("instructions", *offer.instructions);
  for (const Kind kind : policy::kKinds)
    fields.object(policy::key_of(kind), json::object_of(offer.definitions[kind]));
  return fields;
}

}  // namespace

PinFile::PinFile(const std::string& key, Owner owner)
    : path_(pins_folder() / (key + ".json")), owner_(std::move(owner)) {}

std::vector<PinFile> PinFile::all(Strings& problems) {
  std::vector<PinFile> files;
  std::error_code none_yet;
  for (const auto& entry : std::filesystem::directory_iterator(pins_folder(), none_yet)) {
    if (entry.path().extension() != ".json") continue;
    try {
      const std::string text = read_whole_pins(entry.path()).value_or("");
      const json::View stored(text);
      files.emplace_back(entry.path().stem(),
                         Owner{stored["server"].text(), stored["name"].text(),
                               stored["workspace"].text(), stored["project"].text()});
    } catch (const Error& error) {
      problems.emplace_back(error.what());
    }
  }
  return files;
}

void PinFile::require_writable() {
  make_private_folder(pins_folder());
  if (::access((pins_folder() / ".").c_str(), W_OK) != 0)
    fail_with_errno("write to " + pins_folder().string());
}

// The lock is on the folder, since the file is replaced.
Fd PinFile::try_lock() {
  return lock_folder(pins_folder(), {});
}

Fd PinFile::lock() {
  return lock_folder(pins_folder(), kLockPatience);
}

std::string PinFile::fingerprint_of_all() {
  return fingerprint_of(pins_folder());
}

policy::Pins PinFile::read() const {
  const std::string text = read_whole_pins(path_).value_or("");
  const json::View stored(text);
  policy::Pins pins{offer_in(stored["accepted"]), offer_in(stored["pending"])};
  for (const Kind kind : policy::kKinds) {
    const Strings clients = stored[clients_key(kind)].texts();
    pins.clients[kind].insert(clients.begin(), clients.end());
  }
  return pins;
}

policy::Pins PinFile::update(const std::function<void(policy::Pins&)>& change) const {
  policy::Pins pins = read();
  change(pins);
  json::Object fields;
  fields.number("v", 1)
      .text("server", owner_.server)
      .text("name", owner_.name)
      .text("workspace", owner_.workspace);
  if (!owner_.project.empty()) fields.text("project", owner_.project);
  for (const Kind kind : policy::kKinds)
    fields.texts(clients_key(kind), {pins.clients[kind].begin(), pins.clients[kind].end()});
  const std::string text = fields.object("accepted", describe(pins.accepted))
                               .object("pending", describe(pins.pending))
                               .str();
  if (text.size() >= kMaxUserFileBytes)
    throw Failure("the server's definitions are too large to pin; set 'pin: off' for it");
  make_private_folder(pins_folder());
  replace_file(path_, text + "\n");
  return pins;
}

}  // namespace box::config
