#pragma once

#include <string>
#include <string_view>

#include "base/json_view.hpp"

namespace box::json {

// One spelling for equal values: keys in order, no white space, strings as quote() writes them.
std::string canonical(View value);

// Over several lines, for a person.
std::string indented(View value);

// The document, with one of its objects less the members that `drops` and plus `added` ones. All
// else stays byte for byte.
std::string with_members(std::string_view document, View object,
                         bool (*drops)(std::string_view key), std::string_view added = "");

}  // namespace box::json
