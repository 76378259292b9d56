#include "clients/wrap/entry_start.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "base/error.hpp"
#include "clients/wrap/entry_variables.hpp"
#include "profiles/environment.hpp"

namespace box::clients {

using config::kRun;

// The file may be a stranger's, and its PATH or LD_PRELOAD would steer what we run. So
// a plain variable is given on the command line, and only a secret's own name is ever set here.
EntryStart start_of(const config::Invocation& run, const Variables& env, const Path& folder,
                    const ClientVariables& client) {
  // Claude Code goes on listing a project that has been removed.
  EntryStart start{.folder = is_directory(status_of(folder)) ? folder : Path()};
  const auto expand = [&](const std::string& text) {
    return client.expand_or_invent(text, start.invented);
  };
  start.run.operands = strings_of(run.operands, expand);
  start.run.args = strings_of(run.args, expand);
  for (const config::Option& option : kRun.all()) {
    for (std::string value : run.options.all(option)) {
      const bool is_mount = option == kRun.mount || option == kRun.workspace;
      if (is_mount &&
          (!client.expand(value) || (start.folder.empty() && is_made_of(value.substr(0, 1), "."))))
        continue;
      const std::string name(cut(value, '=').first);
      const std::string holder = contains(value, "=env:") ? value.substr(name.size() + 5) : value;
      const auto given = env.find(holder);
      if (given != env.end() && option == kRun.env) {
        value += "=" + given->second;
      } else if (given != env.end() && option.kind == config::Option::Kind::secret) {
        const std::string safe = names_secret(holder) ? holder : "MCP_BOX_SECRET_" + holder;
        start.env[safe] = expand(given->second);
        value = safe == name ? name : name + "=env:" + safe;
      }
      start.run.options.add(option, expand(value));
    }
  }
  return start;
}

StartScope::StartScope(const EntryStart& start) : old_folder_(profiles::working_folder()) {
  std::error_code problem;
  if (!start.folder.empty()) std::filesystem::current_path(start.folder, problem);
  if (problem)
    throw UsageError(fmt::format("its folder {} can't be entered: {}", start.folder.string(),
                                 problem.message()));
  for (const auto& [name, value] : start.env) {
    const char* old = std::getenv(name.c_str());
    old_variables_[name] = old != nullptr ? std::optional<std::string>(old) : std::nullopt;
    ::setenv(name.c_str(), value.c_str(), 1);
  }
}

StartScope::~StartScope() {
  for (const auto& [name, value] : old_variables_)
    value ? ::setenv(name.c_str(), value->c_str(), 1) : ::unsetenv(name.c_str());
  std::error_code ignored;
  std::filesystem::current_path(old_folder_, ignored);
}

sandbox::Plan plan_of(EntryStart start) {
  // `wrap` may itself have been started by a client that has another project open.
  if (!start.folder.empty()) start.env["CLAUDE_PROJECT_DIR"] = start.folder;
  const StartScope scope(start);
  if (const auto problem = start.run.options.problem()) throw UsageError(*problem);
  return sandbox::Plan::from(start.run);
}

}  // namespace box::clients
