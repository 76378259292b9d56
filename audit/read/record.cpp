#include "audit/read/record.hpp"

#include "audit/events.hpp"

namespace box::audit {
namespace {

// Many clients leave by a signal. The status is then that of a server which was told to end, so
// only the reason tells this from a crash. Released logs begin it with these words too.
bool was_asked_to_stop(std::string_view reason) {
  return reason.starts_with("mcp-box was stopped by SIG") ||
         reason.starts_with("the sandbox was stopped by 'mcp-box stop'");
}

}  // namespace

bool Record::read(json::Padded line) {
  line_ = line.text;
  members_.clear();
  if (scanner_.scan(line, this) != json::ScanResult::valid) return false;
  event_ = (*this)["event"];
  return event_.is_string() && (*this)["time"].is_string();
}

bool Record::is_failure() const {
  if (is(event::kResult))
    return (*this)["outcome"].equals("error") || (*this)["outcome"].equals("lost");
  if (is(event::kEgressEnd)) return static_cast<bool>((*this)["error"]);
  if (is(event::kHttp)) return (*this)["status"].count().value_or(500) >= 400;
  return is(event::kStop) && (*this)["status"].count() != 0U &&
         !was_asked_to_stop((*this)["reason"].text());
}

void Record::member(std::string_view key, json::View value) {
  // A key with escapes lives in the scanner, not the line, and is none of ours.
  const std::less<> before;
  if (before(key.data(), line_.data()) || !before(key.data(), line_.data() + line_.size())) return;
  members_.emplace_back(key, value);
}

json::View Record::operator[](std::string_view key) const {
  for (const auto& [name, value] : members_) {
    if (name == key) return value;
  }
  return {};
}

}  // namespace box::audit
