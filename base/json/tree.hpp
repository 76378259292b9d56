// JSON that is neither traffic nor an audit line is read and written with nlohmann/json. A tree
// forgets how numbers were spelled, so a server's definitions are handled as Views instead.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "base/text/text.hpp"

namespace box::json {

// A Tree is for reading. An OrderedTree is for writing, and keeps members in the order given.
using Tree = nlohmann::json;
using OrderedTree = nlohmann::ordered_json;

// Returns null unless the text is one valid object or array, at most kMaxDepth deep.
Tree parse_tree(std::string_view text);

// Returns the value at a JSON pointer such as "/Config/Env", or null if there is none.
const Tree& at(const Tree& tree, const std::string& pointer);
// Returns the string at the pointer, or an empty one if anything else is there.
std::string text_at(const Tree& tree, const std::string& pointer);
// Returns the same for each element of the array at the pointer.
Strings texts_at(const Tree& tree, const std::string& pointer);

// Returns one line that a terminal only displays. Bytes that are not UTF-8 become U+FFFD.
std::string serialize(const OrderedTree& tree);

}  // namespace box::json
