#include "config/grant_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json/tree.hpp"
#include "base/os/paths.hpp"

namespace box::config {
namespace {

constexpr Milliseconds kGrantLockPatience{5000};

Path grants_folder() {
  return state_folder() / "grants";
}

Failure damaged_grants(const Path& path) {
  return Failure(fmt::format(
      "the grant file {} is damaged, and can't be read; restore it, or delete it to start anew",
      path.string()));
}

// Returns null if there is no file.
json::Tree read_stored_grants(const Path& path) {
  if (!exists(status_of(path))) return {};
  const std::string text = is_regular_file(status_of(path)) ? read_file(path).value_or("") : "";
  json::Tree stored = json::parse_tree(without_byte_order_mark(text));
  if (json::at(stored, "/v") != 1 || !json::at(stored, "/allow").is_array() ||
      !json::at(stored, "/never").is_array())
    throw damaged_grants(path);
  return stored;
}

}  // namespace

GrantFile::GrantFile(Owner owner)
    : owner_(std::move(owner)), path_(grants_folder() / (owner_.key() + ".json")) {}

std::vector<GrantFile> GrantFile::all(Strings& problems) {
  std::vector<GrantFile> files;
  std::error_code none_yet;
  for (const auto& entry : std::filesystem::directory_iterator(grants_folder(), none_yet)) {
    if (entry.path().extension() != ".json") continue;
    try {
      const json::Tree stored = read_stored_grants(entry.path());
      GrantFile file({json::text_at(stored, "/server"), json::text_at(stored, "/name"),
                      json::text_at(stored, "/workspace"), json::text_at(stored, "/project")});
      if (file.path_ != entry.path()) throw damaged_grants(entry.path());
      file.read();
      files.push_back(std::move(file));
    } catch (const Error& error) {
      problems.emplace_back(error.what());
    }
  }
  std::ranges::sort(files, {}, &GrantFile::path_);
  return files;
}

policy::Grants GrantFile::read() const {
  const json::Tree stored = read_stored_grants(path_);
  const auto rules_at = [&](const std::string& pointer) {
    std::vector<policy::HostRule> rules;
    for (const std::string& text : json::texts_at(stored, pointer))
      rules.push_back(policy::HostRule::parse(text, path_.string()));
    return rules;
  };
  return {rules_at("/allow"), rules_at("/never")};
}

void GrantFile::update(const std::function<void(policy::Grants&)>& change) const {
  const Fd lock = lock_folder(grants_folder(), kGrantLockPatience);
  if (!lock) throw Failure("another mcp-box is stuck while changing grants; end it, and try again");
  policy::Grants grants = read();
  change(grants);
  if (grants.allow.size() + grants.never.size() > kMaxGrants) {
    throw UsageError(fmt::format(
        "{} would have more than the limit of {} grants; remove some, or allow a *.DOMAIN",
        owner_.name, kMaxGrants));
  }
  if (grants == policy::Grants()) {
    std::filesystem::remove(path_);
    return;
  }
  const json::OrderedTree stored{{"v", 1},
                                 {"server", owner_.server},
                                 {"name", owner_.name},
                                 {"workspace", owner_.workspace},
                                 {"project", owner_.project},
                                 {"allow", strings_of(grants.allow, &policy::HostRule::str)},
                                 {"never", strings_of(grants.never, &policy::HostRule::str)}};
  replace_file(path_, json::serialize(stored) + "\n");
}

}  // namespace box::config
