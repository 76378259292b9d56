#include "config/lock_file.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/json/edit.hpp"
#include "base/json/object.hpp"
#include "base/json/scanner.hpp"

#include <span>

namespace box::config {
namespace {

constexpr uint64_t kFormatVersion = 1;

// The last line is empty if the text ends in a line end.
Strings lines_of(const std::optional<std::string>& text) {
  return split(text.value_or("") + "\n", '\n');
}

// Returns the key of the definitions that one kind of client got in place of the common ones.
std::string differing_key(policy::Kind kind) {
  return kind == policy::Kind::tool ? "differing" : fmt::format("differing_{}", key_of(kind));
}

std::span<const policy::Kind> kinds_of(const LockedServer& server) {
  return std::span(policy::kKinds).first(server.tools_only ? 1 : policy::kKinds.size());
}

// Each definition is written once, and an offer holds only those that differ from it.
json::Object describe(const LockedServer& server) {
  policy::Offer common;
  json::Object offers;
  for (const auto& [client, offer] : server.offers) {
    json::Object fields;
    for (const policy::Kind kind : kinds_of(server)) {
      Strings names;
      policy::Definitions differing;
      for (const auto& [name, definition] : offer.definitions[kind]) {
        names.push_back(name);
        if (common.definitions[kind].try_emplace(name, definition).first->second != definition)
          differing[name] = definition;
      }
      if (!differing.empty()) fields.object(differing_key(kind), json::object_of(differing));
      if (kind == policy::Kind::tool || !names.empty()) fields.texts(key_of(kind), names);
    }
    if (!common.instructions) common.instructions = offer.instructions;
    if (offer.instructions != common.instructions)
      fields.texts("instructions", lines_of(offer.instructions));
    offers.add(client, json::View(fields.str()));
  }
  json::Object image;
  if (!server.recipe.empty()) image.text("recipe", server.recipe);
  if (!server.digests.empty()) image.texts("digests", server.digests);
  if (!server.options.empty()) image.texts("options", server.options);
  json::Object fields;
  fields.text("server", server.server).object("image", image).object("offers", offers);
  if (!server.dependencies.empty()) fields.raw("dependencies", server.dependencies);
  for (const policy::Kind kind : kinds_of(server))
    fields.object(key_of(kind), json::object_of(common.definitions[kind]));
  if (!server.version.empty()) fields.text("version", server.version);
  if (!common.instructions.value_or("").empty())
    fields.texts("instructions", lines_of(common.instructions));
  return fields;
}

LockedServer server_in(json::View stored) {
  LockedServer server{stored["server"].text(), stored["version"].text(),
                      stored["image"]["recipe"].text(), stored["image"]["digests"].texts()};
  server.options = stored["image"]["options"].texts();
  if (stored["dependencies"]) server.dependencies = json::canonical(stored["dependencies"]);
  server.tools_only = !stored["prompts"] && !stored["resource_templates"];
  for (const policy::Kind kind : policy::kKinds) {
    policy::Definitions common;
    for (const auto& [name, definition] : stored[key_of(kind)].items())
      common[name.text()] = json::canonical(definition);
    for (const auto& [client, fields] : stored["offers"].items()) {
      policy::Definitions& offered = server.offers[client.text()].definitions[kind];
      for (const std::string& name : fields[key_of(kind)].texts()) {
        if (const auto found = common.find(name); found != common.end()) offered.insert(*found);
      }
      for (const auto& [name, definition] : fields[differing_key(kind)].items())
        offered[name.text()] = json::canonical(definition);
    }
  }
  for (const auto& [client, fields] : stored["offers"].items()) {
    server.offers[client.text()].instructions =
        join((fields["instructions"] ? fields : stored)["instructions"].texts(), "\n");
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
  const std::string line =
      json::Object().number("v", kFormatVersion).object("servers", named).str();
  return json::indented(json::View(line)) + "\n";
}

}  // namespace box::config
