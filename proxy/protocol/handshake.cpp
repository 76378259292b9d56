#include "proxy/protocol/handshake.hpp"

#include <array>

namespace box::proxy {
namespace {

constexpr std::string_view kLegacyMarkKey = "mcp-box-legacy";
constexpr std::array<std::string_view, 4> kLegacyRevisions{kLastLegacyRevision, "2025-06-18",
                                                           "2025-03-26", "2024-11-05"};

}  // namespace

bool is_handshake(std::string_view method) {
  return method == "initialize" || method == "server/discover";
}

std::string initialize_params(std::string_view revision, json::View capabilities,
                              json::View client) {
  return json::Object()
      .text("protocolVersion", revision)
      .raw("capabilities", object_or_empty(capabilities))
      .raw("clientInfo", identity_or_ours(client))
      .str();
}

std::string_view common_revision(json::View supported) {
  const Strings offered = supported.texts();
  if (has(offered, kModernRevision)) return kModernRevision;
  for (const std::string_view known : kLegacyRevisions) {
    if (has(offered, known)) return known;
  }
  return "";
}

std::string_view agreed_revision(std::string_view asked) {
  for (const std::string_view known : kLegacyRevisions) {
    if (asked == known) return known;
  }
  return kLastLegacyRevision;
}

std::string handshake_result(Generation generation, std::string_view revision,
                             json::View capabilities, json::View instructions, json::View server) {
  json::Object result;
  if (generation == Generation::legacy) {
    result.text("protocolVersion", revision).raw("serverInfo", identity_or_ours(server));
  } else {
    add_no_cache_fields(add_modern_fields(result, "complete", server))
        .texts("supportedVersions", {std::string(kModernRevision)});
  }
  if (instructions.is_string()) result.given("instructions", instructions);
  return result.raw("capabilities", object_or_empty(capabilities)).str();
}

std::string marked_as_legacy(std::string_view handshake) {
  return with_only(handshake, json::View(handshake)["_meta"], kLegacyMarkKey, "true");
}

bool is_marked_as_legacy(json::View handshake) {
  return handshake["_meta"][kLegacyMarkKey].is_true();
}

}  // namespace box::proxy
