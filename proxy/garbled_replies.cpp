#include "proxy/garbled_replies.hpp"

#include <algorithm>

#include "proxy/era.hpp"
#include "proxy/limits.hpp"
#include "proxy/request_id.hpp"
#include "proxy/sniffer.hpp"

namespace box::proxy {

void GarbledReplies::suspect(std::string_view line, const std::function<bool(json::View)>& is_open,
                             Instant time) {
  if (!contains(line, "{")) return;
  for (const Envelope& envelope : sniff(line)) {
    const json::View id(envelope.id);
    // A JSON logger's line may have an `id` and an `error` too, but it has other keys as well.
    const bool is_meant_as_reply =
        envelope.is_reply() && (envelope.says_jsonrpc || !envelope.has_other_keys);
    if (!id || !is_meant_as_reply || !is_open(id) || suspects_.size() >= kMaxOpenRequests) continue;
    suspects_.try_emplace(id_key(id), Suspect{envelope.id, time + kWait});
    deadline_ = std::min(deadline_, time + kWait);
  }
}

void GarbledReplies::clear_answered(std::string_view line) {
  if (suspects_.empty()) return;
  for (const Envelope& envelope : sniff(line)) {
    if (!envelope.id.empty() && envelope.is_reply() && envelope.says_jsonrpc)
      suspects_.erase(id_key(json::View(envelope.id)));
  }
}

Words GarbledReplies::expire(Instant time) {
  Words errors;
  deadline_ = Instant::max();
  std::erase_if(suspects_, [&](const auto& entry) {
    const Suspect& suspect = entry.second;
    if (suspect.deadline > time) {
      deadline_ = std::min(deadline_, suspect.deadline);
      return false;
    }
    errors.push_back(error_reply(
        json::View(suspect.id), ErrorCode::parse,
        R"(the server's reply was refused: it lacks "jsonrpc":"2.0", shares its line with other )"
        "text, or is in a batch of over 10,000. A server must print its own text to stderr"));
    return true;
  });
  return errors;
}

}  // namespace box::proxy
