#include "proxy/conversation/reply_cache.hpp"

#include <fmt/format.h>

#include "base/json/edit.hpp"
#include "base/json/object.hpp"
#include "base/text/digest.hpp"
#include "base/text/masker.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/generation.hpp"
#include "proxy/protocol/handshake.hpp"

namespace box::proxy {
namespace {

bool is_cached(std::string_view method) {
  return is_handshake(method) || method == "tools/list" || method == "prompts/list" ||
         method == "resources/list" || method == "resources/templates/list";
}

// Most errors are temporary. These say what kind of server it is, so they are cached.
bool lasts(std::string_view key, json::View error) {
  return has_code(error, ErrorCode::unknown_method) ||
         has_code(error, ErrorCode::unsupported_revision) ||
         (key.starts_with("server/discover") && has_code(error, ErrorCode::invalid_params));
}

}  // namespace

std::string ReplyCache::key_of(std::string_view method, json::View params) const {
  if (store_ == nullptr || !is_cached(method)) return "";
  Message asker{.method = std::string(method), .params = params, .meta = params["_meta"]};
  if (generation_of(asker) == Generation::legacy && !is_handshake(method))
    asker = {.method = "initialize", .params = json::View(client_.initialize())};
  const std::string kind = revision_of(asker) + json::canonical(capabilities_of(asker)) +
                           json::canonical(params["cursor"]);
  return fmt::format("{} {}", method, sha256_hex(kind).substr(0, 32));
}

std::optional<std::string> ReplyCache::reply_to(const Message& request) {
  const std::string key = key_of(request.method, request.params);
  const auto entry = key.empty() ? std::nullopt : store_->find(key);
  // The first release stored replies with their secrets masked.
  if (!entry || contains(*entry, kMaskPrefix)) return std::nullopt;
  unconfirmed_[key] = {request.method, std::string(request.params ? request.params.raw() : "{}"),
                       *entry};
  const json::View outcome(*entry);
  return json::Object()
      .text("jsonrpc", "2.0")
      .given("id", request.id)
      .given("result", outcome["result"])
      .given("error", outcome["error"])
      .str();
}

bool ReplyCache::learn(const std::string& key, json::View reply, bool may_store) {
  const bool failed = !reply["result"].is_object();
  if (failed && !lasts(key, reply["error"])) return false;
  const std::string_view field = failed ? "error" : "result";
  const std::string entry = json::Object().given(field, reply[field]).str();
  store_->keep(key, may_store ? entry : "");
  const auto hit = unconfirmed_.extract(key);
  return hit &&
         json::canonical(json::View(hit.mapped().entry)) != json::canonical(json::View(entry));
}

}  // namespace box::proxy
