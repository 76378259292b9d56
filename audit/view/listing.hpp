#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "audit/read/log_choice.hpp"
#include "audit/view/query.hpp"
#include "audit/view/text_view.hpp"

namespace box::audit {

// Says what show_listing() is to show, and where that goes.
struct Listing {
  Filter filter;
  Timeline::Style style;
  std::optional<TextView> view;  // Without a view, each record is shown as its line of JSON.
  std::optional<uint64_t> tail;  // If this is set, only so many of the last lines are shown.
  // If this is set, the logs are followed. It pauses between reads, and returns false to stop.
  std::function<bool()> wait;
  std::function<void(std::string_view)> print;
  Query::Warn warn;
};

// Prints the logs' records in the order of their times, as a plain `mcp-box logs` does.
void show_listing(const LogChoice& logs, Listing listing);

}  // namespace box::audit
