#include "clients/wrap/client_variables.hpp"

#include <array>

#include "base/os/paths.hpp"
#include "base/workspace.hpp"
#include "clients/wrap/made_up_url.hpp"

namespace box::clients {
namespace {

// Says how the client of a file refers to an environment variable.
struct Dialect {
  std::string_view file_ending;
  std::string_view opening;  // This is empty if the client fills in no variable.
  bool takes_bare_names = false;
};

constexpr std::array kDialects{
    Dialect{"/.mcp.json", "${"},
    Dialect{"/.claude.json", "${"},
    Dialect{"/.gemini/settings.json", "${", true},
    Dialect{"/.cursor/mcp.json", "${env:"},
    Dialect{"/.vscode/mcp.json", "${env:"},
    Dialect{"/User/mcp.json", "${env:"},
    Dialect{"/.roo/mcp.json", "${env:"},
    Dialect{"/opencode.json", "${env:"},
    Dialect{"/opencode.jsonc", "${env:"},
    Dialect{"/claude_desktop_config.json", ""},
    Dialect{".toml", ""},
};

}  // namespace

bool ClientVariables::Reference::means_home() const {
  return name == "HOME" || name == "userHome";
}

bool ClientVariables::Reference::means_project() const {
  return has({"workspaceFolder", "workspaceRoot", "PWD", "CLAUDE_PROJECT_DIR"}, name);
}

ClientVariables::ClientVariables(const Path& file, Path project, bool is_shared)
    : project_(std::move(project)), is_shared_(is_shared) {
  for (const Dialect& dialect : kDialects) {
    if (!file.native().ends_with(dialect.file_ending)) continue;
    opening_ = dialect.opening;
    expands_ = !opening_.empty();
    expands_bare_names_ = dialect.takes_bare_names;
  }
}

std::optional<ClientVariables::Reference> ClientVariables::find(std::string_view text,
                                                                size_t from) const {
  for (size_t at = from; expands_ && at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("${")) {
      const size_t close = rest.find('}');
      if (close == std::string_view::npos) return std::nullopt;
      std::string_view inner = cut(rest.substr(0, close), '{').second;
      Reference reference{.begin = at, .end = at + close + 1};
      reference.may_be_empty = inner.starts_with("env:");
      if (reference.may_be_empty) inner.remove_prefix(4);
      const size_t dash = inner.find(":-");
      reference.name = inner.substr(0, dash);
      if (dash != std::string_view::npos) reference.fallback = inner.substr(dash + 2);
      reference.may_be_empty = reference.may_be_empty || reference.fallback == "";
      return reference;
    }
    if (!expands_bare_names_ || !rest.starts_with('$')) continue;
    size_t size = 1;
    while (size < rest.size() && is_made_of(rest.substr(size, 1), "_")) ++size;
    if (size > 1) return Reference{at, at + size, std::string(rest.substr(1, size - 1))};
  }
  return std::nullopt;
}

std::optional<std::string> ClientVariables::value_of(const Reference& reference) const {
  if (reference.means_home()) return home_folder();
  if (reference.means_project())
    return project_.empty() ? std::nullopt : std::optional(project_.string());
  if (reference.name == "/" || reference.name == "pathSeparator") return "/";
  std::string value = environment(reference.name.c_str());
  return value.empty() ? reference.fallback : std::optional(std::move(value));
}

std::optional<std::string> ClientVariables::expand(std::string_view text) const {
  Strings unknown;
  std::string expanded = expand_or_invent(text, unknown);
  return unknown.empty() ? std::optional(std::move(expanded)) : std::nullopt;
}

std::string ClientVariables::expand_or_invent(std::string_view text, Strings& unknown) const {
  std::string expanded;
  size_t copied = 0;
  while (const auto reference = find(text, copied)) {
    const auto value = value_of(*reference);
    const std::string typed(text.substr(reference->begin, reference->end - reference->begin));
    if (!value && !has(unknown, typed)) unknown.push_back(typed);
    expanded += text.substr(copied, reference->begin - copied);
    const bool starts_value = expanded.empty() || expanded.ends_with('=');
    const auto url = starts_value ? made_up_url(reference->name) : std::nullopt;
    expanded += value.value_or(url.value_or(reference->means_project() ? kWorkspace : kInvented));
    copied = reference->end;
  }
  return expanded.append(text.substr(copied));
}

std::optional<std::string> ClientVariables::reference_to(const std::string& name) const {
  if (opening_.empty()) return std::nullopt;
  return std::string(opening_) + name + "}";
}

std::string ClientVariables::with_home(const std::string& path) const {
  const std::string start(cut(path, '/').first);
  if (start != "~" && (!has({"$HOME", "${HOME}", "${userHome}"}, start) || find(start)))
    return path;
  const auto reference = is_shared_ ? reference_to("HOME") : std::nullopt;
  return reference.value_or(tidy(home_folder())) + path.substr(start.size());
}

}  // namespace box::clients
