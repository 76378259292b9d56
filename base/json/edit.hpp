#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/json/view.hpp"

namespace box::json {

// Returns the spelling that pins and locks compare. It has sorted keys, no white space, strings as
// quote() writes them, and numbers as they were sent.
std::string canonical(View value);

// Returns the same over several lines, for a person.
std::string indented(View value);

// Returns the document with one of its objects changed: that loses each member for which `drops` is
// true, and gains the `added` ones. All else stays byte for byte.
std::string with_members(std::string_view document, View object,
                         const std::function<bool(std::string_view key)>& drops,
                         std::string_view added = "");

// Returns the document with one of its values replaced.
std::string with_value(std::string_view document, View old, std::string_view value);

}  // namespace box::json
