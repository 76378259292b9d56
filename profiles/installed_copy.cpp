#include "profiles/installed_copy.hpp"

#include <initializer_list>

#include "base/json/scanner.hpp"
#include "base/text/text.hpp"
#include "profiles/npm_settings.hpp"
#include "profiles/python_source.hpp"

namespace box::profiles {
namespace {

Path first_existing(std::initializer_list<Path> paths) {
  for (const Path& path : paths) {
    std::error_code ignored;
    if (std::filesystem::exists(path, ignored)) return path;
  }
  return {};
}

bool declares_program(const Path& manifest, const std::string& name) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(manifest, ignored)) return false;
  const std::string text = read_file(manifest).value_or("");
  const json::View fields = json::parse(without_byte_order_mark(text));
  return fields["bin"][name] || (fields["bin"] && fields["name"].equals(name));
}

// uv's receipt says where the tool came from. One from the user's usual indexes names no place.
Path uv_tool_from_elsewhere(const Package& package, const Environment& environment) {
  const Path data = environment.get("XDG_DATA_HOME");
  Path tools = environment.get("UV_TOOL_DIR");
  if (tools.empty())
    tools = (data.is_absolute() ? data : environment.home() / ".local/share") / "uv/tools";
  Path tool = tools / normalized_python_name(package.name);
  const std::string receipt = read_file(tool / "uv-receipt.toml").value_or("");
  for (const char* mark : {"://", " path = ", " directory = ", " editable = ", "find-links"}) {
    if (contains(receipt, mark)) return tool;
  }
  return {};
}

}  // namespace

Path copy_in_project(const Package& package, const Path& folder) {
  if (package.scheme != "npx") return {};
  for (Path above = folder; above.has_relative_path(); above = above.parent_path()) {
    Path copy = first_existing(
        {above / "node_modules/.bin" / package.name, above / "node_modules" / package.name});
    if (!copy.empty()) return copy;
  }
  for (const Path& project : npm_project_folders(folder)) {
    if (declares_program(project / "package.json", package.name)) return project;
  }
  return {};
}

Path copy_of_user(const Package& package, const Environment& environment) {
  if (package.scheme != "npx") return uv_tool_from_elsewhere(package, environment);
  const Path prefix = NpmConfig::read(environment).prefix;
  if (prefix.empty()) return {};
  return first_existing(
      {prefix / "bin" / package.name, prefix / "lib/node_modules" / package.name});
}

}  // namespace box::profiles
