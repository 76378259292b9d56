#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/json/view.hpp"

namespace box::json {

// One spelling for equal values: keys in order, no white space, strings as quote() writes them.
std::string canonical(View value);

// Over several lines, for a person.
std::string indented(View value);

// The document, with one of its objects less the members that `drops` and plus `added` ones. All
// else stays byte for byte.
std::string with_members(std::string_view document, View object,
                         const std::function<bool(std::string_view key)>& drops,
                         std::string_view added = "");

// The document with one of its values replaced.
std::string with_value(std::string_view document, View old, std::string_view value);

}  // namespace box::json
