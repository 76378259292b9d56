#include "sandbox/plan/plan_remote.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text/units.hpp"
#include "launcher/secret_arguments.hpp"

namespace box::sandbox {
namespace {

using config::kRun;

// Errors never repeat a value, which may be a key.
void check_header(std::string_view header) {
  const auto [name, value] = cut(header, ':');
  if (!contains(header, ":") || name.empty() || !is_made_of(name, "!#$%&'*+-.^_`|~"))
    throw UsageError("--header: write 'NAME: VALUE', as in 'Authorization: Bearer {secret:KEY}'");
  const auto is_unfit = [](unsigned char c) { return (c < ' ' && c != '\t') || c > '~'; };
  if (std::ranges::any_of(value, is_unfit))
    throw UsageError(fmt::format("--header: the value of {} must be one line of ASCII", name));
  if (has({"connection", "content-length", "content-type", "expect", "host", "keep-alive",
           "last-event-id", "mcp-protocol-version", "mcp-session-id", "transfer-encoding",
           "upgrade"},
          lower(name)))
    throw UsageError(fmt::format("--header: mcp-box sets {} itself; drop it", name));
}

void check_secrets_are_declared(const Strings& texts, const config::Options& options,
                                std::string_view where) {
  Strings declared = options.all(kRun.secret);
  append(declared, options.all(kRun.optional_secret));
  append(declared, options.all(kRun.secret_for));
  declared = strings_of(declared, [](const std::string& typed) { return cut(typed, '=').first; });
  for (const std::string& key : launcher::secrets_named_in(texts)) {
    config::check_variable_name(key, "{secret:KEY}");
    if (has(declared, key)) continue;
    throw UsageError(fmt::format(
        "{0} {{secret:{1}}}, but no secret has that name; add --secret {1}", where, key));
  }
}

// The gate puts no key into a path, and a client's secret goes to a login host, so a secret that is
// used there too must be in the box.
void bind_secrets(policy::NetworkAccess& network, const launcher::Spec& spec,
                  const profiles::RemoteUrl& url, const Strings& headers) {
  Strings in_box = launcher::secrets_named_in(spec.args);
  append(in_box, launcher::secrets_named_in({url.without_query()}));
  const Strings in_query = launcher::secrets_named_in({std::string(url.query())});
  Strings names = launcher::secrets_named_in(headers);
  append(names, in_query);
  for (const std::string& name : names) {
    if (has(in_box, name)) continue;
    auto binding = std::ranges::find_if(network.keys, [&](const policy::KeyBinding& each) {
      return each.name == name && each.host.covers(url.host.host, url.host.port);
    });
    if (binding == network.keys.end())
      binding = network.keys.insert(binding, {.name = name, .host = url.host, .is_implied = true});
    if (has(in_query, name)) binding->in_query = true;
  }
}

// The image has a shell too, for looking into the box.
bool runs_connector(const launcher::Spec& spec) {
  return !spec.exec || has({"log-in", "log-out"}, spec.args.at(0));
}

void check_connector_arguments(const Strings& args) {
  const Strings with_value{"--callback-port", "--client-id", "--client-secret", "--scope"};
  for (size_t at = 0; at < args.size(); ++at) {
    const std::string_view flag = cut(args[at], '=').first;
    if (args[at] == "--sse" || (at == 0 && has({"log-in", "log-out"}, args[at]))) continue;
    if (!has(with_value, flag))
      throw UsageError(fmt::format(
          "a remote server's ARGS may be log-in or log-out, and then --sse, {}; argument {} is not",
          join(with_value, ", "), at + 1));
    if (flag == args[at] && ++at == args.size())
      throw UsageError(fmt::format("{} needs a value", flag));
    if (flag == "--client-id" && contains(args[at], "{secret:"))
      throw UsageError(
          "--client-id goes into the login page's link, where a secret would be masked; write the "
          "ID itself");
  }
  callback_port_in(args);
}

}  // namespace

config::Invocation with_remote_options(config::Invocation invocation) {
  if (!profiles::RemoteUrl::is_meant_by(invocation.operands[0])) return invocation;
  config::Options& options = invocation.options;
  // These defaults are meant for servers that work on files.
  for (const config::Option& option : {kRun.workspace, kRun.workspace_from_client, kRun.mount}) {
    if (!invocation.asks_for(option)) options.remove(option);
  }
  // The login is kept there.
  if (!options.has(kRun.data)) options.add(kRun.data);
  return invocation;
}

void add_remote(Plan& plan, const config::Invocation& invocation) {
  launcher::Spec& spec = plan.spec;
  if (!spec.server.remote) {
    if (invocation.asks_for(kRun.header))
      throw UsageError("--header is for https:// servers; drop it");
    if (spec.server.typed == profiles::kRemoteProfile && runs_connector(spec))
      throw UsageError("give the remote server's URL as SERVER, as in https://mcp.example.com/mcp");
    return;
  }
  const profiles::RemoteUrl& url = *spec.server.remote;
  policy::NetworkAccess& network = plan.policy.network;
  if (const auto forbidden =
          network.check_floor(url.host.host, url.host.port == 0 ? 443 : url.host.port))
    throw UsageError(forbidden->reason);
  if (!network.gated()) {
    throw UsageError(fmt::format(
        "a remote server is reached through the gate, which {} leaves out; use -n allowlist, which "
        "allows only {}",
        network.chosen_by, url.host.str()));
  }
  if (std::ranges::count(network.allow, url.host) == 0) network.allow.push_back(url.host);
  const Strings headers = invocation.options.all(kRun.header);
  for (const std::string& header : headers) check_header(header);
  check_secrets_are_declared(headers, invocation.options, "--header: it has");
  check_secrets_are_declared({url.text}, invocation.options, "the URL has");
  bind_secrets(network, spec, url, headers);
  if (runs_connector(spec)) check_connector_arguments(spec.args);
  // Unlike an argument, a variable's value is in no command line and no log.
  spec.variables.push_back(
      {"MCP_BOX_REMOTE", json::Object().text("url", url.text).texts("headers", headers).str()});
}

uint16_t callback_port_in(const Strings& args) {
  for (size_t at = 0; at < args.size(); ++at) {
    const auto [flag, value] = cut(args[at], '=');
    if (flag != "--callback-port") continue;
    const bool is_next = flag == args[at] && at + 1 < args.size();
    const uint64_t port = parse_count(is_next ? args[at + 1] : value).value_or(0);
    if (port == 0 || port > UINT16_MAX)
      throw UsageError("--callback-port needs a port from 1 to 65535");
    return static_cast<uint16_t>(port);
  }
  return 0;
}

}  // namespace box::sandbox
