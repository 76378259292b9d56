#include "config/project_schema.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/embedded.hpp"
#include "base/json/tree.hpp"
#include "config/project.hpp"
#include "config/run_options.hpp"

namespace box {
std::span<const EmbeddedFile> schema_files();
}

namespace box::config {
namespace {

// Returns the members that say what a key may hold. A null takes back a default.
json::OrderedTree schema_type(const Option& option) {
  if (option.is_switch()) return {{"type", Strings{"boolean", "null"}}};
  if (option.kind == Option::Kind::choice) {
    json::OrderedTree choices = split(option.choices, ' ');
    choices.push_back(nullptr);
    return {{"enum", choices}};
  }
  std::string definition = option.use == Option::Use::once ? "text" : "texts";
  if (option.kind == Option::Kind::allow_list) definition = "patterns";
  if (option.kind == Option::Kind::policy) definition = "policies";
  if (option.names_variable()) definition = "variables";
  return {{"$ref", "#/definitions/" + definition}};
}

}  // namespace

std::string project_schema() {
  auto schema = json::OrderedTree::parse(schema_files().front().bytes);
  json::OrderedTree& keys = schema["definitions"]["options"]["properties"];
  keys = {{"server", keys["server"]}, {"args", keys["args"]}};
  for (const Option& option : kRun.all()) {
    json::OrderedTree& key = keys[std::string(option.name)] = schema_type(option);
    key["description"] =
        fmt::format("{}{}{}", option.value, option.is_switch() ? "" : ": ", option.help);
  }
  schema["properties"]["servers"]["maxProperties"] = kMaxServers;
  schema["properties"]["servers"]["propertyNames"]["maxLength"] = kLongestName;
  return schema.dump(2) + "\n";
}

}  // namespace box::config
