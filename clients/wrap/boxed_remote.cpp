#include "clients/wrap/boxed_remote.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "audit/write/redaction.hpp"
#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/text/units.hpp"
#include "clients/files/new_entry.hpp"
#include "clients/wrap/entry_basics.hpp"
#include "clients/wrap/entry_hosts.hpp"
#include "clients/wrap/entry_variables.hpp"
#include "clients/wrap/plain_entry.hpp"
#include "clients/wrap/runner_command.hpp"
#include "profiles/remote_url.hpp"
#include "proxy/gate/keys/keyring.hpp"

namespace box::clients {
namespace {

using config::kRun;

// Returns the arguments that the words give mcp-remote, or nothing if they start something else.
std::optional<Strings> mcp_remote_arguments(const Strings& words) {
  const RunnerCommand command = RunnerCommand::read(words);
  const bool is_package = cut(command.server, '@').first == "npx://mcp-remote" &&
                          command.options.one(kRun.bin).value_or("mcp-remote") == "mcp-remote";
  const bool is_installed =
      command.kind == RunnerCommand::Kind::local && command.server.ends_with("/mcp-remote");
  return is_package || is_installed ? std::optional(command.args) : std::nullopt;
}

// Returns true if the text is long and has no words, as a key is.
bool looks_random(std::string_view text, size_t shortest) {
  return text.size() >= shortest && is_made_of(text, "-_.=+%") &&
         std::ranges::count_if(text, [](char c) { return c >= '0' && c <= '9'; }) >= 3;
}

// Works out the URL and the options of `run` for one remote server.
class RemoteBoxer {
 public:
  RemoteBoxer(const ClientEntry& entry, const WrapContext& context)
      : entry_(entry),
        context_(context),
        name_(sandbox_name(entry.name)),
        client_(variables_for(entry, context.file)),
        plain_(entry.remote ? PlainEntry{.env = entry.env} : PlainEntry::of(entry, client_)),
        variables_(name_, plain_.env, client_) {}

  BoxedEntry finish() {
    add_name_and_policies();
    const RemoteEntry remote = entry_.remote ? *entry_.remote : read_mcp_remote();
    if (!remote.problem.empty()) throw UsageError(remote.problem);
    const std::string url = url_without_secrets(remote.url);
    const policy::HostRule host = host_of(url);
    if (has_private_name(host.host)) options_.add(kRun.allow_private);
    for (const auto& [name, value] : remote.headers) {
      // Many entries give this header, which the connector sets itself.
      if (lower(name) == "content-type") continue;
      options_.add(kRun.header, name + ": " + header_without_secret(name, value));
    }
    for (const std::string& name : remote.needed_variables) variables_.pass_secret(name, false);
    for (const std::string& name : remote.optional_variables) variables_.pass_secret(name, true);
    options_.append(variables_.options());

    Strings words{"run", url};
    append(words, options_.as_typed());
    BoxedEntry boxed{.entry = own_entry(entry_.name, words, remote.connector_args)};
    if (client_.is_shared()) make_portable(boxed.entry);
    for (const auto& [name, value] : variables_.env()) {
      if (!entry_.env.contains(name) && !has(plain_.names_in_env_file, name))
        boxed.entry.env[name] = value;
    }
    if (entry_.remote) {
      boxed.entry.forwarded = remote.needed_variables;
      append(boxed.entry.forwarded, remote.optional_variables);
    }
    boxed.start = start_of({options_, {url}, remote.connector_args}, variables_.env(),
                           client_.project(), client_);
    boxed.implied_bindings = bound_secrets(plan_of(boxed.start));
    boxed.reach = {host.port == 443 ? host.host : host.str()};
    return boxed;
  }

 private:
  void add_name_and_policies() {
    options_.add(kRun.name, name_);
    for (const std::string& policy : context_.policies) {
      const bool is_in_project = client_.is_shared() && is_within(policy, client_.project());
      options_.add(kRun.policy, is_in_project
                                    ? "." / Path(policy).lexically_relative(client_.project())
                                    : Path(policy));
    }
  }

  // The callback's port is dropped, as each login registers its own.
  RemoteEntry read_mcp_remote() {
    const Strings args = mcp_remote_arguments(plain_.words).value_or(Strings());
    RemoteEntry remote;
    for (size_t at = 0; at < args.size(); ++at) {
      const std::string& word = args[at];
      if (has({"--allow-http", "--debug", "--enable-proxy", "--silent"}, word)) continue;
      if (!word.starts_with('-') && (remote.url.empty() || parse_count(word))) {
        if (remote.url.empty()) remote.url = word;
        continue;
      }
      if (!has({"--auth-timeout", "--header", "--transport"}, word) || ++at == args.size()) {
        throw UsageError(fmt::format("{} has no equal in 'run'", word.starts_with("--")
                                                                     ? cut(word, '=').first
                                                                     : "an argument"));
      }
      if (word == "--transport" && args[at].starts_with("sse")) remote.connector_args = {"--sse"};
      if (word != "--header") continue;
      const auto [name, value] = cut(args[at], ':');
      remote.headers.emplace_back(name, with_own_variables(std::string(trim(value)), remote));
    }
    if (const auto file = plain_.env.find("NODE_EXTRA_CA_CERTS"); file != plain_.env.end())
      options_.add(kRun.ca_cert, file->second);
    return remote;
  }

  // mcp-remote fills in each ${NAME} that the client has left.
  std::string with_own_variables(std::string value, RemoteEntry& remote) const {
    for (size_t at = 0; (at = value.find("${", at)) != std::string::npos; ++at) {
      const std::string name(cut(std::string_view(value).substr(at + 2), '}').first);
      const bool is_clients = client_.reference_to(name) == "${" + name + "}";
      if (!is_made_of(name, "_") || (is_clients && !plain_.env.contains(name))) continue;
      value.replace(at, 2, "{secret:");
      remote.needed_variables.push_back(name);
    }
    return value;
  }

  policy::HostRule host_of(const std::string& url) const {
    Strings unknown;
    const std::string expanded = client_.expand_or_invent(url, unknown);
    const Strings parts = split(expanded, '/');
    if (!unknown.empty() && (parts.size() < 3 || contains(parts[2], ClientVariables::kInvented)))
      throw UsageError(fmt::format(
          "only the client knows the {} in its URL; set that in this shell", unknown[0]));
    return profiles::RemoteUrl::parse(expanded).host;
  }

  // A value that only the client has is taken to be long enough for a placeholder.
  Strings bound_secrets(const sandbox::Plan& plan) const {
    proxy::Keyring keyring(plan.policy.network.keys);
    Strings names;
    for (const config::Secret& secret : plan.secrets) {
      const auto given = variables_.env().find(secret.name());
      const std::string value =
          (given != variables_.env().end() ? client_.expand(given->second) : std::nullopt)
              .value_or(ClientVariables::kInvented);
      if (keyring.admit(secret.name(), value) != value) names.push_back(secret.name());
    }
    return names;
  }

  bool is_secret(const std::string& name, const std::string& value) const {
    return audit::looks_secret(name, value) || variables_.fills_in_secret(value);
  }

  // The diff masks a variable by its name.
  std::string move_to_env(const std::string& label, const std::string& value) {
    return variables_.as_secret(names_secret(label) ? label : label + "_key", value);
  }

  // A scheme such as Bearer stays on the command line, but the first word of a password must not.
  std::string header_without_secret(const std::string& name, const std::string& value) {
    const auto [first, rest] = cut(value, ' ');
    const bool is_scheme = lower(name).ends_with("authorization")
                               ? is_made_of(first, "-")
                               : has({"basic", "bearer", "token"}, lower(first));
    const bool has_scheme = is_scheme && !rest.empty();
    const std::string key(has_scheme ? trim(rest) : value);
    const bool is_id = lower(name).ends_with("-id");
    if (contains(value, "{secret:") || !(is_secret(name, key) || (!is_id && looks_random(key, 20))))
      return value;
    return (has_scheme ? std::string(first) + " " : "") + move_to_env(name, key);
  }

  // Some services put the key into the URL's query, or into its path.
  std::string url_without_secrets(const std::string& url) {
    const auto [front, query] = cut(url, '?');
    Strings parts = split(std::string(front) + "/", '/');
    for (size_t at = 3; at < parts.size(); ++at) {
      if (is_secret("", parts[at]) || looks_random(parts[at], 32))
        parts[at] = move_to_env("url", percent_decoded(parts[at]));
    }
    Strings pairs = split(query, '&');
    for (std::string& pair : pairs) {
      const std::string name(cut(pair, '=').first);
      const std::string value(cut(pair, '=').second);
      // A query often names a project by its UUID, which is shorter than this.
      if (is_secret(name, value) || looks_random(value, 40))
        pair = name + "=" + move_to_env(name, percent_decoded(value));
    }
    return join(parts, "/") + (pairs.empty() ? "" : "?") + join(pairs, "&");
  }

  const ClientEntry& entry_;
  const WrapContext& context_;
  const std::string name_;
  const ClientVariables client_;
  const PlainEntry plain_;
  EntryVariables variables_;
  config::Options options_;
};

}  // namespace

bool runs_mcp_remote(const ClientEntry& entry, const WrapContext& context) {
  if (!contains(entry.command + join(entry.args, " "), "mcp-remote")) return false;
  return mcp_remote_arguments(PlainEntry::of(entry, variables_for(entry, context.file)).words)
      .has_value();
}

BoxedEntry box_remote_entry(const ClientEntry& entry, const WrapContext& context) {
  return RemoteBoxer(entry, context).finish();
}

}  // namespace box::clients
