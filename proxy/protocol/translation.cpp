#include "proxy/protocol/translation.hpp"

#include "base/json/edit.hpp"
#include "proxy/protocol/builders.hpp"

namespace box::proxy {
namespace {

bool is_modern_field(std::string_view key) {
  return key == "resultType" || key == "ttlMs" || key == "cacheScope";
}

bool is_reserved(std::string_view meta_key) {
  return meta_key.starts_with("io.modelcontextprotocol/");
}

// Returns the object with these members in place of the protocol's own keys in its `_meta`.
std::string with_meta(json::View object, std::string_view members) {
  const json::View whole(object_or_empty(object));
  const json::View old(object_or_empty(whole["_meta"]));
  const std::string meta = json::with_members(old.raw(), old, is_reserved, members);
  return with_only(whole.raw(), whole, "_meta", meta == "{}" ? "" : meta);
}

}  // namespace

std::string as_modern_request(const Message& request, std::string_view meta) {
  return own_message(request.id, request.method,
                     with_meta(request.params, meta.substr(1, meta.size() - 2)));
}

std::string as_legacy_request(const Message& request) {
  return own_message(request.id, request.method, with_meta(request.params, ""));
}

std::string as_modern_reply(std::string_view line, std::string_view method) {
  const json::View reply(trim(line));
  if (const json::View error = reply["error"]; has_code(error, ErrorCode::legacy_unknown_resource))
    return json::with_value(line, error["code"],
                            std::to_string(static_cast<int>(ErrorCode::invalid_params)));
  const json::View result = reply["result"];
  if (!result.is_object()) return std::string(line);
  json::Object fields;
  fields.text("resultType", "complete");
  if (method.ends_with("/list") || method == "resources/read") add_no_cache_fields(fields);
  return json::with_members(line, result, is_modern_field, fields.members());
}

std::string as_legacy_reply(std::string_view line) {
  const json::View result = json::View(trim(line))["result"];
  if (!result.is_object()) return std::string(line);
  const bool structure_fits = result["structuredContent"].is_object();
  return json::with_members(line, result, [&](std::string_view key) {
    return is_modern_field(key) || (key == "structuredContent" && !structure_fits);
  });
}

}  // namespace box::proxy
