#include "profiles/installed_copy.hpp"

#include <nlohmann/json.hpp>

#include "base/json/tree.hpp"
#include "base/text/text.hpp"
#include "profiles/npm_settings.hpp"

namespace box::profiles {
namespace {

// Returns the package's program in `programs` or else its folder in `modules`, if either is there.
Path installed_in(const Path& programs, const Path& modules, const std::string& name) {
  if (exists(status_of(programs / name))) return programs / name;
  return exists(status_of(modules / name)) ? modules / name : Path();
}

bool declares_program(const Path& manifest, const std::string& name) {
  if (!is_regular_file(status_of(manifest))) return false;
  const json::Tree fields =
      json::parse_tree(without_byte_order_mark(read_file(manifest).value_or("")));
  return fields.contains("bin") &&
         (fields["bin"].contains(name) || json::text_at(fields, "/name") == name);
}

// uv's receipt says where the tool came from. One from the user's usual indexes names no place.
Path uv_tool_from_elsewhere(const Package& package, const Environment& environment) {
  const Path data = environment.get("XDG_DATA_HOME");
  Path tools = environment.get("UV_TOOL_DIR");
  if (tools.empty())
    tools = (data.is_absolute() ? data : environment.home() / ".local/share") / "uv/tools";
  Path tool = tools / normalized_name(package.name);
  const std::string receipt = read_file(tool / "uv-receipt.toml").value_or("");
  for (const char* mark : {"://", " path = ", " directory = ", " editable = ", "find-links"}) {
    if (contains(receipt, mark)) return tool;
  }
  return {};
}

}  // namespace

Path copy_in_project(const Package& package, const Path& folder) {
  if (package.scheme != "npx" || package.origin != Package::Origin::registry) return {};
  for (Path above = folder; above.has_relative_path(); above = above.parent_path()) {
    Path copy = installed_in(above / "node_modules/.bin", above / "node_modules", package.name);
    if (!copy.empty()) return copy;
  }
  for (const Path& project : npm_project_folders(folder)) {
    if (declares_program(project / "package.json", package.name)) return project;
  }
  return {};
}

Path copy_of_user(const Package& package, const Environment& environment) {
  if (package.origin != Package::Origin::registry) return {};
  if (package.scheme != "npx") return uv_tool_from_elsewhere(package, environment);
  const Path prefix = NpmConfig::read(environment).prefix;
  if (prefix.empty()) return {};
  return installed_in(prefix / "bin", prefix / "lib/node_modules", package.name);
}

}  // namespace box::profiles
