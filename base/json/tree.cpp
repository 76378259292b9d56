#include "base/json/tree.hpp"

#include <nlohmann/json.hpp>

#include "base/json/scanner.hpp"
#include "base/json/string.hpp"

namespace box::json {

Tree parse_tree(std::string_view text) {
  // nlohmann/json has no limit on depth, and refuses half a surrogate pair.
  std::string checked;
  append_sanitized(checked, parse(text).raw());
  Tree tree = Tree::parse(checked, nullptr, false);
  if (tree.is_discarded()) tree = nullptr;
  return tree;
}

const Tree& at(const Tree& tree, const std::string& pointer) {
  static const Tree kNull;
  const Tree::json_pointer path(pointer);
  return tree.contains(path) ? tree.at(path) : kNull;
}

std::string text_at(const Tree& tree, const std::string& pointer) {
  const Tree& value = at(tree, pointer);
  return value.is_string() ? value.get<std::string>() : "";
}

Strings texts_at(const Tree& tree, const std::string& pointer) {
  Strings texts;
  if (const Tree& list = at(tree, pointer); list.is_structured()) {
    for (const Tree& element : list) texts.push_back(text_at(element, ""));
  }
  return texts;
}

std::string serialize(const OrderedTree& tree) {
  std::string line;
  append_sanitized(line, tree.dump(-1, ' ', false, OrderedTree::error_handler_t::replace));
  return line;
}

}  // namespace box::json
