#pragma once

#include <map>
#include <string>

#include "base/json/view.hpp"

namespace box::proxy {

inline constexpr std::string_view kResourceUpdated = "notifications/resources/updated";

// Returns true for `subscriptions/listen`, which stays open, so that nobody waits for its reply.
inline bool is_stream(std::string_view method) {
  return method == "subscriptions/listen";
}

// Returns the method that announces a change in this method's list, or "" if there is none.
std::string change_method(std::string_view list_method);
// Returns true for a notification that a list or a resource has changed.
bool is_change(std::string_view method);

// A stream's filter names the changes that its client wants. `uris` are JSON strings.
json::View filter_of(json::View listen_params);
std::string filter_for_all_lists(const Strings& uris);
bool filter_admits(json::View filter, std::string_view method, json::View uri = {});

// Returns the notification of a change. With no stream, it has the legacy form.
std::string change_notice(std::string_view method, json::View stream, json::View uri = {});
// Returns the id of the stream that a notification came on.
json::View stream_of(json::View notice_params);
std::string acknowledgement(json::View stream, json::View filter);

// The streams that a modern client has opened with `subscriptions/listen`. A legacy client is sent
// every change, but a modern one only those that the filter of one of its streams admits.
class ListenStreams {
 public:
  void open(json::View id, json::View filter);
  // Returns true if the stream was open.
  bool close(json::View id);
  bool contains(json::View id) const;
  size_t size() const { return streams_.size(); }

  // Returns a notification of the change for each stream that wants it, or for `only` that stream.
  Strings notices(std::string_view method, json::View uri = {}, json::View only = {}) const;

 private:
  struct Stream {
    std::string id;
    std::string filter;
  };

  std::map<std::string, Stream> streams_;  // The keys are from id_key().
};

}  // namespace box::proxy
