#pragma once

#include <string>

#include "base/json/view.hpp"

// Notices of change. A legacy server just sends them; a modern one only on the streams that its
// client opened with `subscriptions/listen`, each of which has a filter.
namespace box::proxy {

inline constexpr std::string_view kResourceUpdated = "notifications/resources/updated";

// The method that announces a change in this method's list; empty if it has none.
std::string change_method(std::string_view list_method);
bool is_change(std::string_view method);

json::View filter_of(json::View listen_params);
// `uris` are JSON strings.
std::string filter_for_all_lists(const Strings& uris);
bool filter_admits(json::View filter, std::string_view method, json::View uri = {});

// With no stream, as a legacy server sends it.
std::string change_notice(std::string_view method, json::View stream, json::View uri = {});
json::View stream_of(json::View notice_params);
std::string acknowledgement(json::View stream, json::View filter);

}  // namespace box::proxy
