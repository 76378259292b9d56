#include "proxy/protocol/generation.hpp"

#include "base/version.hpp"
#include "proxy/protocol/builders.hpp"

namespace box::proxy {
namespace {

constexpr std::string_view kVersionKey = "io.modelcontextprotocol/protocolVersion";
constexpr std::string_view kServerInfoKey = "io.modelcontextprotocol/serverInfo";
constexpr std::string_view kCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";
constexpr std::string_view kClientInfoKey = "io.modelcontextprotocol/clientInfo";

}  // namespace

Generation generation_of(const Message& request) {
  return request.meta[kVersionKey] ? Generation::modern : Generation::legacy;
}

std::string revision_of(const Message& request) {
  const json::View named = request.method == "initialize" ? request.params["protocolVersion"]
                                                          : request.meta[kVersionKey];
  return std::string(head(named.text(), kModernRevision.size()));
}

json::View capabilities_of(const Message& request) {
  return request.method == "initialize" ? request.params["capabilities"]
                                        : request.meta[kCapabilitiesKey];
}

json::View client_of(const Message& request) {
  return request.method == "initialize" ? request.params["clientInfo"]
                                        : request.meta[kClientInfoKey];
}

json::View server_of(json::View handshake) {
  return handshake["serverInfo"] ? handshake["serverInfo"] : handshake["_meta"][kServerInfoKey];
}

std::string identity_or_ours(json::View peer) {
  if (peer["name"].is_string() && peer["version"].is_string()) return std::string(peer.raw());
  return json::Object().text("name", "mcp-box").text("version", version()).str();
}

std::string modern_meta(json::View capabilities, json::View client) {
  return json::Object()
      .text(kVersionKey, kModernRevision)
      .raw(kCapabilitiesKey, object_or_empty(capabilities))
      .raw(kClientInfoKey, identity_or_ours(client))
      .str();
}

std::string meta_for_own_request(const Message& request) {
  if (generation_of(request) == Generation::legacy) return "";
  json::Object meta;
  for (const std::string_view key : {kVersionKey, kCapabilitiesKey})
    meta.sanitized(key, request.meta[key]);
  return meta.str();
}

std::string refusal_of_revision(const Message& request) {
  const json::View asked = request.meta[kVersionKey];
  if (!asked.is_string() || !request.meta[kCapabilitiesKey].is_object()) {
    return error_reply(request.id, ErrorCode::invalid_params,
                       "params._meta needs the protocol's version and the client's capabilities");
  }
  if (asked.equals(kModernRevision)) return "";
  json::Object data;
  data.texts("supported", {std::string(kModernRevision)}).sanitized("requested", asked);
  return error_reply(request.id, ErrorCode::unsupported_revision,
                     "this revision of the protocol is not supported", json::View(data.str()));
}

json::Object& add_modern_fields(json::Object& result, std::string_view type, json::View server) {
  return result.text("resultType", type)
      .object("_meta", json::Object().raw(kServerInfoKey, identity_or_ours(server)));
}

json::Object& add_no_cache_fields(json::Object& result) {
  return result.number("ttlMs", 0).text("cacheScope", "private");
}

}  // namespace box::proxy
