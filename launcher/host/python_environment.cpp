#include "launcher/host/python_environment.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/json/tree.hpp"
#include "base/os/paths.hpp"
#include "base/os/programs.hpp"
#include "launcher/host/server_code.hpp"

namespace box::launcher {
namespace {

// Each package that was installed from a folder has a record of that.
std::vector<Path> editable_projects_in(const Path& environment) {
  std::vector<Path> projects;
  for (const Path& version : entries_of(environment / "lib")) {
    for (const Path& entry : entries_of(version / "site-packages")) {
      if (entry.extension() != ".dist-info") continue;
      const json::Tree origin = json::parse_tree(text_of_plain_file(entry / "direct_url.json"));
      const std::string url = json::text_at(origin, "/url");
      if (json::at(origin, "/dir_info/editable") == true && url.starts_with("file:///"))
        projects.emplace_back(tidy(percent_decoded(url.substr(7))));
    }
  }
  return projects;
}

}  // namespace

Path environment_of(const Path& program) {
  Path folder = program.parent_path().parent_path();
  return exists(status_of(folder / "pyvenv.cfg")) ? folder : Path();
}

std::vector<Path> add_environment(const Path& environment, bool is_vouched,
                                  const HostSearch& search, HostNeeds& needs) {
  needs.variables["PYTHONDONTWRITEBYTECODE"] = "1";
  const bool is_untrusted = search.is_untrusted(environment / "pyvenv.cfg");
  if (is_vouched || is_untrusted) {
    needs.add(environment);
  } else {
    // The folder may be another project's, with more in it than the environment.
    for (const char* part : {"bin", "lib", "lib64", "pyvenv.cfg"}) needs.add(environment / part);
  }
  for (const Path& project : editable_projects_in(environment)) {
    if (!is_directory(status_of(project))) continue;
    if ((is_vouched && !is_untrusted) || search.is_untrusted(project)) {
      add_code(project, search, needs);
    } else {
      needs.warn_of(environment, project);
    }
  }
  std::vector<Path> pythons{environment / "bin/python"};
  // An environment that was made with --copies has no link to its Python.
  for (const std::string& line : split(text_of_plain_file(environment / "pyvenv.cfg"), '\n')) {
    const auto [key, folder] = cut(line, '=');
    if (trim(key) == "home" && trim(folder).starts_with('/'))
      pythons.emplace_back(tidy(Path(trim(folder)) / "python3"));
  }
  std::erase_if(pythons, [](const Path& python) { return !is_program(python); });
  return pythons;
}

void add_user_packages(const Path& python, HostNeeds& needs) {
  const Path base = home_folder() / ".local";
  for (const Path& folder : entries_of(base / "lib")) {
    const bool is_its_version =
        folder.filename().native().starts_with("python") &&
        exists(status_of(python.parent_path().parent_path() / "lib" / folder.filename()));
    if (!is_its_version) continue;
    needs.add(folder);
    needs.variables["PYTHONUSERBASE"] = base;
  }
}

std::vector<Path> prepare_uv(const Path& project, const std::string& home, HostNeeds& needs) {
  // The members of a uv workspace share the environment at its top.
  for (Path above = project; !above.empty(); above = project_around(above.parent_path())) {
    if (!is_program(above / ".venv/bin/python") ||
        (above != project &&
         !contains(text_of_plain_file(above / "pyproject.toml"), "[tool.uv.workspace]")))
      continue;
    needs.variables["UV_NO_SYNC"] = "1";
    return {above / ".venv/bin/python"};
  }
  const std::string chosen = environment("UV_PYTHON_INSTALL_DIR");
  const Path pythons =
      chosen.starts_with('/') ? Path(chosen) : data_folder().parent_path() / "uv/python";
  needs.add(pythons);
  if (needs.paths.contains(pythons)) needs.variables["UV_PYTHON_INSTALL_DIR"] = pythons;
  if (!project.empty() && exists(status_of(project / "pyproject.toml"))) {
    needs.variables["UV_PROJECT_ENVIRONMENT"] = Path(home) / ".venv";
    if (exists(status_of(project / "uv.lock"))) needs.variables["UV_FROZEN"] = "1";
    needs.warnings.push_back(fmt::format(
        "{} has no .venv, so uv must download its packages at each start; run 'uv sync' there",
        project.string()));
  }
  return {};
}

}  // namespace box::launcher
