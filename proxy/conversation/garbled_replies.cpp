#include "proxy/conversation/garbled_replies.hpp"

#include <algorithm>
#include <utility>

#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/generation.hpp"
#include "proxy/protocol/limits.hpp"
#include "proxy/protocol/request_id.hpp"

namespace box::proxy {

std::vector<Envelope> GarbledReplies::envelopes_in(std::string_view line) {
  // Pretty-printed JSON has its outer braces on lines of their own, with no indent.
  const auto is_only = [&](std::string_view brace) {
    return line.starts_with(brace) && trim(line) == brace;
  };
  if (is_only("{")) pretty_printed_.emplace();
  if (pretty_printed_) pretty_printed_->feed(line);
  if (pretty_printed_ && is_only("}")) return std::exchange(pretty_printed_, {})->finish();
  if (!contains(line, "{")) return {};
  std::vector<Envelope> envelopes = sniff(line);
  // The text before a reply may have an open brace in it.
  const size_t key = line.find(R"("jsonrpc")");
  if (!envelopes.empty() || key == std::string_view::npos) return envelopes;
  return sniff(line.substr(std::min(line.rfind('{', key), key)));
}

void GarbledReplies::suspect(std::string_view line, const std::function<bool(json::View)>& is_open,
                             Instant time) {
  for (const Envelope& envelope : envelopes_in(line)) {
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

Strings GarbledReplies::expire(Instant time) {
  Strings errors;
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
        "text, spans lines, or is in a batch of over 10,000. A server must print its own text to "
        "stderr"));
    return true;
  });
  return errors;
}

}  // namespace box::proxy
