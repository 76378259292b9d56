#include "clients/wrap/entry_program.hpp"

#include "base/os/programs.hpp"

namespace box::clients {
namespace {

// A colon within a variable's braces separates nothing.
Strings folders_of_path(const std::string& text) {
  Strings folders(1);
  bool in_braces = false;
  for (const char c : text) {
    if (c == '{' || c == '}') in_braces = c == '{';
    if (c == ':' && !in_braces) {
      folders.emplace_back();
    } else {
      folders.back() += c;
    }
  }
  std::erase(folders, "");
  return folders;
}

}  // namespace

std::string program_on_path(const std::string& name, const std::string& folders,
                            const EntryPaths& paths, const ClientVariables& client) {
  if (contains(name, "/")) return name;
  const auto own = find_program(name);
  for (const std::string& folder : folders_of_path(folders)) {
    if (const auto reference = client.find(folder); reference && reference->name == "PATH") {
      if (own) break;
      continue;
    }
    std::string typed = Path(folder) / name;
    const Path real = paths.folder() / client.expand(client.with_home(typed)).value_or("");
    // `run` finds a program on our own PATH itself, and then also looks behind a shim.
    if (own == real) break;
    if (real.is_absolute() && real.has_filename() && is_program(real)) return typed;
  }
  return name;
}

}  // namespace box::clients
