#pragma once

#include <string>

#include "base/json/object.hpp"
#include "proxy/protocol/limits.hpp"

namespace box::proxy {

// Follows the cursors of a list that mcp-box asks a server for, up to kMaxOwnPages pages.
class Pager {
 public:
  enum class Next { page, end, too_many_pages };

  // `meta` is the `_meta` that each request carries, or empty for none.
  explicit Pager(std::string meta = "") : meta_(std::move(meta)) {}

  // Returns the params of the request for the next page.
  std::string params() const {
    return json::Object()
        .given("_meta", json::View(meta_))
        .given("cursor", json::View(cursor_))
        .str();
  }

  // Takes the result of that request, and says what follows it.
  Next take(json::View result) {
    const json::View cursor = result["nextCursor"];
    if (!cursor.is_string()) return Next::end;
    cursor_ = cursor.raw();
    return ++pages_ < kMaxOwnPages ? Next::page : Next::too_many_pages;
  }

 private:
  std::string meta_;
  std::string cursor_;
  size_t pages_ = 0;
};

}  // namespace box::proxy
