#include "clients/wrap/entry_variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "audit/write/redaction.hpp"
#include "base/error.hpp"
#include "clients/wrap/env_file.hpp"
#include "clients/wrap/host_variables.hpp"
#include "clients/wrap/made_up_url.hpp"
#include "config/run_options.hpp"

namespace box::clients {
namespace {

using audit::looks_secret;
using config::kRun;

std::string as_variable_name(std::string_view text) {
  std::string name;
  for (const char c : text) {
    if (is_made_of({&c, 1}, "")) {
      name += static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    } else if (!name.empty() && !name.ends_with('_')) {
      name += '_';
    }
  }
  return name;
}

// A switch such as --no-auth takes no value, and --auth or --key-file names a method or a file.
bool is_secret_argument(const std::string& flag, const std::string& value) {
  if (audit::redact_text(value) != value) return true;
  const std::string name = as_variable_name(flag);
  const std::string last_word = name.substr(name.rfind('_') + 1);
  return looks_secret(name, value) && !name.starts_with("NO_") && !contains(value, "://") &&
         !has({"FILE", "PATH", "DIR", "NAME", "ID", "ENV", "VAR", "PORT"}, last_word) &&
         (last_word != "AUTH" || value.size() > 16) && value.find_first_of("/~.") != 0;
}

}  // namespace

bool names_secret(const std::string& name) {
  return looks_secret(name, "a plain value");
}

EntryVariables::EntryVariables(const std::string& name, Variables env,
                               const ClientVariables& client)
    : prefix_(as_variable_name(name)), env_(std::move(env)), client_(client) {
  if (prefix_.empty() || std::isdigit(static_cast<unsigned char>(prefix_[0])) != 0)
    prefix_.insert(0, "MCP_");
  for (const auto& variable : env_) {
    if (steers_host(variable.first)) moved_.insert(variable);
  }
  for (const auto& variable : moved_) env_.erase(variable.first);
}

// A database's URL counts by its name, since it may have a password on another machine.
bool EntryVariables::fills_in_secret(const std::string& value) const {
  for (auto found = client_.find(value); found; found = client_.find(value, found->end)) {
    if (found->means_project()) continue;
    if (looks_secret(found->name, made_up_url(found->name).value_or("a plain value"))) return true;
  }
  Strings unknown;
  return looks_secret("", client_.expand_or_invent(value, unknown));
}

// The server started with an empty value before, so it must go on doing that.
void EntryVariables::declare_secret(const std::string& typed, const std::string& value) {
  const std::string name(cut(typed, '=').first);
  if (has(secrets_, name)) return;
  secrets_.push_back(name);
  const auto reference = client_.find(value);
  const bool may_be_empty = value.empty() || (reference && reference->may_be_empty);
  options_.add(may_be_empty ? kRun.optional_secret : kRun.secret, typed);
}

void EntryVariables::pass(const std::string& name) {
  if (moved_.contains(name)) return set(name, moved_.at(name));
  const auto given = env_.find(name);
  const std::string value = given != env_.end() ? given->second : "";
  values_.emplace_back(name, given != env_.end() ? value : "${" + name + "}");
  if (given == env_.end() ? names_secret(name)
                          : looks_secret(name, value) || fills_in_secret(value)) {
    declare_secret(name, value);
  } else {
    options_.add(kRun.env, name);
  }
}

void EntryVariables::set(const std::string& name, const std::string& value) {
  const auto given = env_.find(name);
  if (given != env_.end() && (given->second == value || value == "${" + name + "}"))
    return pass(name);
  if (!looks_secret(name, value) && !fills_in_secret(value)) return set_plain(name, value);
  values_.emplace_back(name, value);
  const std::string holder = store(name, value);
  declare_secret(holder == name ? name : name + "=env:" + holder, value);
}

void EntryVariables::set_plain(const std::string& name, const std::string& value) {
  values_.emplace_back(name, value);
  const auto given = env_.find(name);
  options_.add(kRun.env, given != env_.end() && given->second == value ? name : name + "=" + value);
}

void EntryVariables::pass_file(const std::string& typed, const Path& real) {
  const auto [values, passed] = EnvFile::read(typed, real, EnvFile::Reader::docker);
  for (const std::string& name : passed) pass(name);
  for (const auto& [name, value] : values) {
    // As in Docker, -e wins over the file.
    if (std::ranges::count(values_, name, &NamedValues::value_type::first) > 0) continue;
    values_.emplace_back(name, value);
    const std::string script = fmt::format("s/^[^#A-Za-z0-9_]*{}=//p", name);
    secrets_.push_back(name);
    // Any value may be a secret, but one that does not look it may also be short or empty.
    options_.add(looks_secret(name, value) ? kRun.secret : kRun.optional_secret,
                 fmt::format("{}=cmd:{} | tail -n 1", name,
                             shell_line({"sed", "-n", "-e", script, "--", typed})));
  }
  notes_.push_back(fmt::format(
      "its variables are read from {} at each start, and masked; a new one needs an option",
      typed));
}

// Returns the name of the variable in `env` that has the value from now on.
std::string EntryVariables::store(const std::string& wanted_name, const std::string& value) {
  if (steers_host(wanted_name)) return store(kHolderPrefix + wanted_name, value);
  std::string name = wanted_name;
  for (int number = 2; env_.try_emplace(name, value).first->second != value; ++number)
    name = fmt::format("{}_{}", wanted_name, number);
  return name;
}

std::string EntryVariables::without_secret(const std::string& flag, const std::string& value) {
  for (const std::string& name : secrets_) {
    const auto known = env_.find(name);
    if (known != env_.end() && known->second == value) return "{secret:" + name + "}";
  }
  // A server such as mcp-remote fills in its own variables.
  const size_t dollar = value.find("${");
  if (dollar != std::string::npos &&
      env_.contains(std::string(cut(value.substr(dollar + 2), '}').first)))
    return value;
  // The name in a header or a KEY=VALUE stays on the command line, as does a word such as Bearer.
  size_t start = value.find_first_of(":=");
  const bool is_pair = start != std::string::npos && !contains(value.substr(start, 3), "://") &&
                       is_made_of(value.substr(0, start), "_-") &&
                       names_secret(value.substr(0, start)) &&
                       !names_secret(as_variable_name(flag));
  const std::string label = is_pair ? value.substr(0, start) : flag;
  start = is_pair ? std::max(start + 1, value.rfind(' ') + 1) : 0;
  const std::string secret = value.substr(start);
  if (!is_secret_argument(label, secret) && !fills_in_secret(secret)) return value;
  const auto reference = client_.find(secret);
  const bool is_url = contains(secret, "://") || (reference && made_up_url(reference->name));
  return value.substr(0, start) + as_secret(is_url             ? "url"
                                            : label.size() > 2 ? label
                                                               : "secret",
                                            secret);
}

std::string EntryVariables::as_secret(const std::string& label, const std::string& value) {
  std::string name = as_variable_name(label);
  if (!name.starts_with(prefix_ + "_")) name.insert(0, prefix_ + "_");
  name = store(name, value);
  declare_secret(name, value);
  return "{secret:" + name + "}";
}

void EntryVariables::pass_secret(const std::string& name, bool is_optional) {
  const auto given = env_.find(name);
  declare_secret(name, given != env_.end() ? given->second : is_optional ? "" : name);
}

Strings EntryVariables::without_secrets(const Strings& args) {
  Strings cleaned;
  for (const auto& [flag, value] : named_values_in(args)) {
    const std::string& arg = args[cleaned.size()];
    cleaned.push_back(value.empty()
                          ? arg
                          : arg.substr(0, arg.size() - value.size()) + without_secret(flag, value));
  }
  return cleaned;
}

}  // namespace box::clients
