#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/json/view.hpp"
#include "base/text/time.hpp"
#include "proxy/protocol/generation.hpp"
#include "proxy/protocol/lists.hpp"

namespace box::proxy {

struct OpenRequest {
  std::string id;  // As spelled.
  std::string tool;
  std::optional<uint64_t> call;  // The `seq` of its record, if it has one.
  Instant since;
  Refusable refusable;
  std::string stream_line;  // The request itself, if it stays open by design.
  std::optional<std::pair<std::string, uint64_t>>
      approved;            // Its digest, and its approval's `seq`.
  std::string memory_key;  // If its answer is to be remembered.
  bool is_handshake = false;
  const ListKind* list = nullptr;  // The one that it asks for.
  uint64_t order = 0;

  bool is_stream() const { return !stream_line.empty(); }
};

// One sender's requests that await a reply. Each admits one.
class OpenRequests {
 public:
  const OpenRequest* find(json::View id) const;
  void add(OpenRequest request);
  std::optional<OpenRequest> take(json::View id);
  // Oldest first.
  std::vector<OpenRequest> take_if(const std::function<bool(const OpenRequest&)>& chosen);
  std::vector<OpenRequest> take_all() {
    return take_if([](const OpenRequest&) { return true; });
  }

  std::vector<const OpenRequest*> streams() const;
  // The `seq` of up to 32, oldest first.
  std::vector<uint64_t> newest_calls() const;
  size_t size() const { return requests_.size(); }
  bool awaits_reply() const { return requests_.size() > streams_; }

 private:
  std::unordered_map<std::string, OpenRequest> requests_;
  size_t streams_ = 0;
  uint64_t added_ = 0;
};

// Calls that ended with no reply, remembered for a while so that a late one can be recorded.
class EndedCalls {
 public:
  void add(OpenRequest request);
  std::optional<OpenRequest> take(json::View id);

 private:
  OpenRequests recent_;
  OpenRequests older_;
};

}  // namespace box::proxy
