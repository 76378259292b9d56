#include "profiles/package_folder.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "base/text/digest.hpp"

namespace box::profiles {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostFiles = 20'000;
constexpr uintmax_t kMostMebibytes = 512;
constexpr uintmax_t kLargestKeyFile = 65'536;

bool glob_matches(const std::string& pattern, const std::string& text, int flags = 0) {
  return ::fnmatch(pattern.c_str(), text.c_str(), flags) == 0;
}

bool is_never_copied(const std::string& name) {
  static const Strings patterns{".git",
                                ".hg",
                                ".svn",
                                "node_modules",
                                "__pycache__",
                                ".venv",
                                ".tox",
                                ".*_cache",
                                ".env",
                                ".env.*",
                                "*.env",
                                ".envrc",
                                ".npmrc",
                                ".pypirc",
                                ".netrc",
                                ".yarnrc*",
                                ".git-credentials",
                                ".ssh",
                                ".aws",
                                ".gnupg",
                                "id_rsa*",
                                "id_ecdsa*",
                                "id_ed25519*",
                                "*.key",
                                "*.p12",
                                "*.pfx",
                                "token.json",
                                "token.pickle",
                                "credentials.json",
                                ".credentials.json",
                                "client_secret*.json"};
  return std::ranges::any_of(patterns,
                             [&](const std::string& one) { return glob_matches(one, name); });
}

// The default policy protects the same names. They come from the table of clients, which is in a
// layer that this one can't use, so a test keeps the two lists in step.
bool is_client_setting(const std::string& path) {
  static const Strings names = split(
      ".mcp.json .agents .claude .cline .clinerules .codex .cursor .devin .gemini .kiro .openclaw "
      ".opencode .roo .vscode .windsurf .zed opencode.json opencode.jsonc .github/agents "
      ".github/copilot .github/extensions .github/hooks .github/lsp.json .github/mcp.json "
      "mcp-box.yaml mcp-box.lock",
      ' ');
  return std::ranges::any_of(
      names, [&](const std::string& name) { return path == name || path.ends_with("/" + name); });
}

// Code, manuals and manifests may mention a key, and a certificate has the same ending as one.
bool holds_private_key(const fs::directory_entry& file) {
  static const Strings data_endings{"",     ".json", ".yaml", ".yml", ".toml", ".ini",
                                    ".cfg", ".conf", ".txt",  ".p8",  ".asc"};
  static const Strings manifests{"package.json", "pyproject.toml", "setup.cfg"};
  const std::string ending = lower(file.path().extension().native());
  const bool is_small_data = has(data_endings, ending) && file.file_size() <= kLargestKeyFile &&
                             !has(manifests, file.path().filename().native());
  if (ending != ".pem" && !is_small_data) return false;
  const std::string text = read_file(file).value_or("");
  return !text.starts_with("#!") && contains(text, "BEGIN ") && contains(text, "PRIVATE KEY");
}

// Holds one line of a .gitignore.
struct IgnoreRule {
  bool matches(const std::string& path, bool is_folder) const {
    if (only_folders && !is_folder) return false;
    const std::string inner = path.substr(folder.size());
    if (!contains(pattern, "/")) return glob_matches(pattern, Path(inner).filename());
    const std::string whole = pattern.substr(pattern.starts_with('/') ? 1 : 0);
    if (!contains(whole, "**")) return glob_matches(whole, inner, FNM_PATHNAME);
    return glob_matches(whole, inner) || glob_matches(replace_all(whole, "**/", ""), inner);
  }

  std::string folder;  // The .gitignore is here. This is empty, or ends in a slash.
  std::string pattern;
  bool only_folders = false;
  bool keeps = false;
};

void add_ignore_rules(const Path& root, const std::string& folder, std::vector<IgnoreRule>& rules) {
  const Path file = root / folder / ".gitignore";
  if (!is_regular_file(fs::symlink_status(file))) return;
  for (const std::string& line :
       split(without_byte_order_mark(read_file(file).value_or("")), '\n')) {
    std::string_view text = trim(line);
    if (text.empty() || text.starts_with('#')) continue;
    IgnoreRule rule{
        .folder = folder, .only_folders = text.ends_with('/'), .keeps = text.starts_with('!')};
    if (rule.keeps) text.remove_prefix(1);
    if (rule.only_folders) text.remove_suffix(1);
    rule.pattern = text;
    rules.push_back(rule);
  }
}

class FolderWalk {
 public:
  FolderWalk(const Path& root, bool keeps_built_code)
      : root_(root), keeps_built_code_(keeps_built_code) {}

  Strings files() {
    std::vector<std::pair<std::string, std::vector<IgnoreRule>>> waiting{{}};
    while (!waiting.empty()) {
      auto [folder, rules] = std::move(waiting.back());
      waiting.pop_back();
      add_ignore_rules(root_, folder, rules);
      for (const fs::directory_entry& entry : fs::directory_iterator(root_ / folder)) {
        const std::string path = folder + entry.path().filename().string();
        const bool is_folder = is_directory(entry.symlink_status());
        if (is_never_copied(entry.path().filename()) || is_client_setting(path)) continue;
        // npx runs what the last build left, though git usually ignores that.
        if (is_folder && keeps_built_code_ && has({"dist", "build", "lib", "out"}, path)) {
          waiting.emplace_back(path + "/", std::vector<IgnoreRule>());
        } else if (is_ignored(path, is_folder, rules)) {
          continue;
        } else if (!is_folder) {
          add(path, entry);
        } else if (!exists(status_of(entry.path() / "pyvenv.cfg"))) {
          waiting.emplace_back(path + "/", rules);
        }
      }
    }
    std::ranges::sort(files_);
    return files_;
  }

 private:
  static bool is_ignored(const std::string& path, bool is_folder,
                         const std::vector<IgnoreRule>& rules) {
    const auto last = std::find_if(rules.rbegin(), rules.rend(), [&](const IgnoreRule& rule) {
      return rule.matches(path, is_folder);
    });
    return last != rules.rend() && !last->keeps;
  }

  void add(const std::string& path, const fs::directory_entry& entry) {
    if (!entry.is_symlink()) {
      if (!entry.is_regular_file() || holds_private_key(entry)) return;
      bytes_ += entry.file_size();
    }
    files_.push_back(path);
    if (files_.size() > kMostFiles || bytes_ > kMostMebibytes << 20) {
      throw UsageError(fmt::format(
          "{} has over {} files or {} MiB; name what the server doesn't need in its .gitignore",
          root_.string(), kMostFiles, kMostMebibytes));
    }
  }

  const Path& root_;
  bool keeps_built_code_;
  Strings files_;
  uintmax_t bytes_ = 0;
};

}  // namespace

PackageFolder PackageFolder::read(const Path& root, const std::string& runtime) {
  const Strings manifests = runtime == "node"
                                ? Strings{"package.json"}
                                : Strings{"pyproject.toml", "setup.py", "requirements.txt"};
  if (std::ranges::none_of(manifests, [&](const std::string& name) {
        return is_regular_file(status_of(root / name));
      })) {
    throw UsageError(fmt::format("there is no {} in {}; name the package's own folder",
                                 join(manifests, " or "), root.string()));
  }
  try {
    return {root, FolderWalk(root, runtime == "node").files()};
  } catch (const fs::filesystem_error& error) {
    throw UsageError(fmt::format("can't read {}: {}; name it in the package's .gitignore",
                                 error.path1().string(), error.code().message()));
  }
}

std::string PackageFolder::digest() const {
  std::string listing;
  for (const std::string& name : files) {
    const Path file = root / name;
    std::error_code removed;
    const fs::file_status status = fs::symlink_status(file, removed);
    std::string contents;
    if (is_symlink(status)) {
      contents = fs::read_symlink(file, removed);
    } else if (fs::file_size(file, removed) > kMaxUserFileBytes) {
      contents = fingerprint_of(file);
    } else {
      contents = read_file(file).value_or("");
    }
    listing += fmt::format("{} {} {:o} {}\n", sha256_hex(contents), is_symlink(status),
                           static_cast<unsigned>(status.permissions() & fs::perms::owner_exec),
                           sha256_hex(name));
  }
  return sha256_hex(listing);
}

}  // namespace box::profiles
