#include "config/project_schema.hpp"

#include <fmt/format.h>

#include "base/json/object.hpp"
#include "config/project.hpp"
#include "config/run_options.hpp"

namespace box::config {
namespace {

constexpr std::string_view kSchemaOutline = R"json({
  "$schema": "http://json-schema.org/draft-07/schema#",
  "title": "mcp-box project file",
  "type": "object",
  "additionalProperties": false,
  "required": ["servers"],
  "definitions": {
    "text": {"type": ["string", "number", "null"]},
    "texts": {"type": ["string", "array", "null"], "items": {"type": ["string", "number", "boolean"]}},
    "variables": {"type": ["string", "array", "object", "null"], "items": {"type": "string"}, "additionalProperties": {"type": ["string", "number", "boolean", "null"]}},
    "policy": {"anyOf": [{"type": "string"}, {"$ref": "policy.json"}]},
    "options": {
      "type": "object",
      "additionalProperties": false,
      "properties": {
        "server": {"type": "string", "description": "A built-in server, npx://PACKAGE, uvx://PACKAGE or docker://IMAGE"},
        "args": {"$ref": "#/definitions/texts", "description": "The server's own arguments"}@OPTIONS@
      }
    }
  },
  "properties": {
    "defaults": {
      "description": "Options for every server",
      "allOf": [{"$ref": "#/definitions/options"}],
      "not": {"anyOf": [{"required": ["server"]}, {"required": ["args"]}]}
    },
    "servers": {
      "type": "object",
      "minProperties": 1,
      "maxProperties": @SERVERS@,
      "propertyNames": {"pattern": "^[A-Za-z0-9](_?[A-Za-z0-9-])*$", "maxLength": @NAME@},
      "additionalProperties": {"allOf": [{"$ref": "#/definitions/options"}], "required": ["server"]}
    }
  }
}
)json";

// Returns the members that say what a key may hold. A null takes back a default.
std::string schema_type(const Option& option) {
  if (option.is_switch()) return R"("type": ["boolean", "null"])";
  if (option.kind == Option::Kind::choice)
    return fmt::format(R"("enum": ["{}", null])", replace_all(option.choices, " ", R"(", ")"));
  if (option.kind == Option::Kind::allow_list)
    return R"("type": ["string", "array"], "items": {"type": "string"})";
  if (option.kind == Option::Kind::policy) {
    return R"("anyOf": [{"$ref": "#/definitions/policy"}, )"
           R"({"type": ["array", "null"], "items": {"$ref": "#/definitions/policy"}}])";
  }
  if (option.names_variable()) return R"("$ref": "#/definitions/variables")";
  return fmt::format(R"("$ref": "#/definitions/{}")",
                     option.use == Option::Use::once ? "text" : "texts");
}

}  // namespace

std::string project_schema() {
  std::string keys;
  for (const Option& option : kRun.all()) {
    const std::string help = option.is_switch() ? std::string(option.help)
                                                : fmt::format("{}: {}", option.value, option.help);
    keys += fmt::format(",\n        \"{}\": {{{}, {}}}", option.name, schema_type(option),
                        json::Object().text("description", help).members());
  }
  std::string schema = replace_all(kSchemaOutline, "@OPTIONS@", keys);
  schema = replace_all(schema, "@SERVERS@", std::to_string(kMaxServers));
  return replace_all(schema, "@NAME@", std::to_string(kLongestName));
}

}  // namespace box::config
