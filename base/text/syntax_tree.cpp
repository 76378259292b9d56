#include "base/text/syntax_tree.hpp"

#include <algorithm>

#include "base/text/syntax_scanner.hpp"

namespace box::syntax {
namespace {

Value new_table() {
  return {.kind = Value::Kind::map, .is_table = true};
}

// After "[": the table that the next lines fill.
Value& open_table(ConfigScanner& scanner, Value& root) {
  const bool repeats = scanner.take("[");
  scanner.skip(true);
  Value named = new_table();
  Value& owner = scanner.path(root, named, 0);
  scanner.expect(repeats ? "]]" : "]");
  const Value::Kind kind = named.kind = repeats ? Value::Kind::list : Value::Kind::map;
  const Value* found = owner.find(named.key);
  Value* table = found != nullptr ? &owner.children[found - owner.children.data()]
                                  : &owner.children.emplace_back(std::move(named));
  if (!table->is_table || table->kind != kind || table->end != 0)
    scanner.fail("a table is given twice");
  if (repeats) table = &table->children.emplace_back(new_table());
  table->begin = table->end = scanner.at();
  return *table;
}

Value parse_toml(ConfigScanner& scanner) {
  Value root = new_table();
  Value* table = &root;
  for (scanner.skip(); !scanner.at_end(); scanner.skip()) {
    if (scanner.take("[")) {
      table = &open_table(scanner, root);
    } else {
      scanner.member(*table, 0);
    }
    scanner.skip(true);
    if (!scanner.at_end() && !scanner.take("\n") && !scanner.take("\r"))
      scanner.fail("a line goes on after its value");
  }
  return root;
}

}  // namespace

const Value* Value::find(std::string_view wanted) const {
  if (kind != Kind::map) return nullptr;
  const auto found = std::find_if(children.rbegin(), children.rend(),
                                  [&](const Value& member) { return member.key == wanted; });
  return found != children.rend() ? &*found : nullptr;
}

Value parse_config(std::string_view text, Syntax syntax, const std::string& origin) {
  ConfigScanner scanner(text, syntax, origin);
  if (syntax == Syntax::toml) return parse_toml(scanner);
  scanner.skip();
  if (scanner.at_end()) return {.kind = Value::Kind::map};
  Value root = scanner.value(0);
  scanner.skip();
  if (!scanner.at_end()) scanner.fail("it goes on after its end");
  return root;
}

}  // namespace box::syntax
