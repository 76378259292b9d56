#include "proxy/protocol/streams.hpp"

#include <array>

#include "base/json/object.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/request_id.hpp"

namespace box::proxy {
namespace {

constexpr std::string_view kStreamKey = "io.modelcontextprotocol/subscriptionId";
constexpr std::string_view kUrisKey = "resourceSubscriptions";

struct List {
  std::string_view group;
  std::string_view notice;
  std::string_view filter_key;
};

constexpr std::array kLists{
    List{"tools", "notifications/tools/list_changed", "toolsListChanged"},
    List{"prompts", "notifications/prompts/list_changed", "promptsListChanged"},
    List{"resources", "notifications/resources/list_changed", "resourcesListChanged"},
};

json::Object on_stream(json::View stream) {
  json::Object params;
  if (stream) params.object("_meta", json::Object().given(kStreamKey, stream));
  return params;
}

}  // namespace

std::string change_method(std::string_view list_method) {
  for (const List& list : kLists) {
    if (list.group == cut(list_method, '/').first) return std::string(list.notice);
  }
  return "";
}

bool is_change(std::string_view method) {
  for (const List& list : kLists) {
    if (list.notice == method) return true;
  }
  return method == kResourceUpdated;
}

json::View filter_of(json::View listen_params) {
  return json::View(object_or_empty(listen_params["notifications"]));
}

std::string filter_for_all_lists(const Strings& uris) {
  json::Object filter;
  for (const List& list : kLists) filter.flag(list.filter_key, true);
  if (!uris.empty()) filter.raw(kUrisKey, json::array(uris));
  return filter.str();
}

bool filter_admits(json::View filter, std::string_view method, json::View uri) {
  for (const List& list : kLists) {
    if (list.notice == method) return filter[list.filter_key].is_true();
  }
  // An update may be of a part of the resource that was asked for.
  const std::string updated = uri.text();
  for (const std::string& wanted : filter[kUrisKey].texts()) {
    if (updated.starts_with(wanted)) return true;
  }
  return false;
}

std::string change_notice(std::string_view method, json::View stream, json::View uri) {
  return own_message({}, method, on_stream(stream).given("uri", uri).str());
}

json::View stream_of(json::View notice_params) {
  return notice_params["_meta"][kStreamKey];
}

std::string acknowledgement(json::View stream, json::View filter) {
  json::Object granted;
  for (const List& list : kLists) granted.given(list.filter_key, filter[list.filter_key]);
  granted.given(kUrisKey, filter[kUrisKey]);
  return own_message({}, "notifications/subscriptions/acknowledged",
                     on_stream(stream).object("notifications", granted).str());
}

void ListenStreams::open(json::View id, json::View filter) {
  streams_[id_key(id)] = {std::string(id.raw()), std::string(filter.raw())};
}

bool ListenStreams::close(json::View id) {
  return streams_.erase(id_key(id)) > 0;
}

bool ListenStreams::contains(json::View id) const {
  return streams_.contains(id_key(id));
}

Strings ListenStreams::notices(std::string_view method, json::View uri, json::View only) const {
  const std::string only_key = id_key(only);
  Strings lines;
  for (const auto& [key, stream] : streams_) {
    if ((!only || key == only_key) && filter_admits(json::View(stream.filter), method, uri))
      lines.push_back(change_notice(method, json::View(stream.id), uri));
  }
  return lines;
}

}  // namespace box::proxy
