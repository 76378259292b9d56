#include "config/lock_file.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/json_edit.hpp"
#include "base/json_object.hpp"
#include "base/json_scanner.hpp"

namespace box::config {
namespace {

constexpr uint64_t kFormatVersion = 1;

// With an empty last one if the text ends in a line end.
Words lines_of(const std::optional<std::string>& text) {
  return split(text.value_or("") + "\n", '\n');
}

json::Object describe(const std::map<std::string, std::string>& tools) {
  json::Object named;
  for (const auto& [name, definition] : tools) named.add(name, json::View(definition));
  return named;
}

// Each text stands once, and an offer holds only what differs from that.
json::Object describe(const LockedServer& server) {
  policy::Offer common;
  json::Object offers;
  for (const auto& [kind, offer] : server.offers) {
    json::Object fields;
    Words names;
    std::map<std::string, std::string> differing;
    for (const auto& [name, definition] : offer.tools) {
      names.push_back(name);
      if (common.tools.try_emplace(name, definition).first->second != definition)
        differing[name] = definition;
    }
    if (!common.instructions) common.instructions = offer.instructions;
    if (offer.instructions != common.instructions)
      fields.texts("instructions", lines_of(offer.instructions));
    if (!differing.empty()) fields.object("differing", describe(differing));
    offers.add(kind, json::View(fields.texts("tools", names).str()));
  }
  json::Object image;
  server.recipe.empty() ? image.texts("digests", server.digests)
                        : image.text("recipe", server.recipe);
  json::Object fields;
  fields.text("server", server.server)
      .object("image", image)
      .object("offers", offers)
      .object("tools", describe(common.tools));
  if (!server.version.empty()) fields.text("version", server.version);
  if (!common.instructions.value_or("").empty())
    fields.texts("instructions", lines_of(common.instructions));
  return fields;
}

LockedServer server_in(json::View stored) {
  LockedServer server{stored["server"].text(), stored["version"].text(),
                      stored["image"]["recipe"].text(), stored["image"]["digests"].texts()};
  std::map<std::string, std::string> common;
  for (const auto& [name, definition] : stored["tools"].items())
    common[name.text()] = json::canonical(definition);
  for (const auto& [kind, fields] : stored["offers"].items()) {
    policy::Offer& offer = server.offers[kind.text()];
    offer.instructions =
        join((fields["instructions"] ? fields : stored)["instructions"].texts(), "\n");
    for (const std::string& name : fields["tools"].texts()) {
      if (const auto found = common.find(name); found != common.end()) offer.tools.insert(*found);
    }
    for (const auto& [name, definition] : fields["differing"].items())
      offer.tools[name.text()] = json::canonical(definition);
  }
  return server;
}

}  // namespace

std::optional<Lock> Lock::read(const Path& file) {
  const auto text = read_file(file);
  return text ? std::optional(parse(*text, file)) : std::nullopt;
}

Lock Lock::parse(std::string_view text, const Path& file) {
  text = without_byte_order_mark(text);
  const json::View stored = json::parse(text);
  const uint64_t version = stored["v"].count().value_or(0);
  if (version > kFormatVersion)
    throw UsageError(
        fmt::format("{} was written by a newer mcp-box; upgrade this one", file.string()));
  if (version == 0 || !stored["servers"].is_object()) {
    throw UsageError(
        fmt::format("{} is not a lock file; if a merge went wrong, restore it, or delete it and "
                    "run 'mcp-box lock'",
                    file.string()));
  }
  Lock lock;
  for (const auto& [name, server] : stored["servers"].items())
    lock.servers[name.text()] = server_in(server);
  return lock;
}

std::string Lock::str() const {
  json::Object named;
  for (const auto& [name, server] : servers) named.add(name, json::View(describe(server).str()));
  return json::indented(json::View(
             json::Object().number("v", kFormatVersion).object("servers", named).str())) +
         "\n";
}

}  // namespace box::config
