#include "config/pin_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "base/error.hpp"
#include "base/json_object.hpp"
#include "base/json_scanner.hpp"
#include "base/paths.hpp"

namespace box::config {
namespace {

Path pins_folder() {
  return state_folder() / "pins";
}

policy::Offer offer_in(json::View stored) {
  policy::Offer offer;
  for (const auto& [name, definition] : stored["tools"].items())
    offer.tools[name.text()] = definition.raw();
  if (stored["instructions"]) offer.instructions = stored["instructions"].text();
  return offer;
}

json::Object describe(const policy::Offer& offer) {
  json::Object tools;
  for (const auto& [name, definition] : offer.tools) tools.add(name, json::View(definition));
  json::Object fields;
  if (offer.instructions) fields.text("instructions", *offer.instructions);
  return fields.object("tools", tools);
}

}  // namespace

PinFile::PinFile(const std::string& key, Owner owner)
    : path_(pins_folder() / (key + ".json")), owner_(std::move(owner)) {}

std::vector<PinFile> PinFile::all() {
  std::vector<PinFile> files;
  std::error_code none_yet;
  for (const auto& entry : std::filesystem::directory_iterator(pins_folder(), none_yet)) {
    const std::string text =
        entry.path().extension() == ".json" ? read_file(entry.path()).value_or("") : "";
    if (const json::View stored = json::parse(text)) {
      files.emplace_back(entry.path().stem(),
                         Owner{stored["server"].text(), stored["name"].text(),
                               stored["workspace"].text(), stored["project"].text()});
    }
  }
  return files;
}

void PinFile::update(const std::function<void(policy::Pins&)>& change) {
  make_private_folder(pins_folder());
  // On the folder, as the file is replaced. Nobody holds this for longer than a read and a write.
  const Fd lock = open_file(pins_folder(), O_RDONLY);
  ::flock(lock.get(), LOCK_EX);
  const auto text = read_file(path_);
  const json::View stored = text ? json::parse(*text) : json::View();
  if (text && stored["v"].count() != 1U) {
    throw Failure(
        fmt::format("the pins in {} can't be read; delete the file to pin anew", path_.string()));
  }
  const Words kinds = stored["clients"].texts();
  const policy::Pins before{
      offer_in(stored["accepted"]), offer_in(stored["pending"]), {kinds.begin(), kinds.end()}};
  policy::Pins after = before;
  change(after);
  if (after == before) return;
  json::Object fields;
  fields.number("v", 1)
      .text("server", owner_.server)
      .text("name", owner_.name)
      .text("workspace", owner_.workspace);
  if (!owner_.project.empty()) fields.text("project", owner_.project);
  fields.texts("clients", {after.client_kinds.begin(), after.client_kinds.end()});
  const std::string updated = fields.object("accepted", describe(after.accepted))
                                  .object("pending", describe(after.pending))
                                  .str();
  if (updated.size() >= kMaxUserFileBytes)
    throw Failure("the server's tools are too large to pin, at over 16 MiB; set 'pin: off' for it");
  replace_file(path_, updated + "\n");
}

}  // namespace box::config
