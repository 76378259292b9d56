#include "clients/wrap/entry_hosts.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.hpp"
#include "clients/wrap/entry_paths.hpp"
#include "policy/host_rule.hpp"

namespace box::clients {
namespace {

// Each word is part of a URL's scheme or of a setting's name. The first that fits counts.
constexpr std::array<std::pair<std::string_view, uint16_t>, 15> kUsualPorts{{{"postgres", 5432},
                                                                             {"pg", 5432},
                                                                             {"mysql", 3306},
                                                                             {"mariadb", 3306},
                                                                             {"mongo", 27017},
                                                                             {"redis", 6379},
                                                                             {"sqlserver", 1433},
                                                                             {"mssql", 1433},
                                                                             {"oracle", 1521},
                                                                             {"amqps", 5671},
                                                                             {"amqp", 5672},
                                                                             {"bolt", 7687},
                                                                             {"neo4j", 7687},
                                                                             {"nats", 4222},
                                                                             {"ssh", 22}}};

std::string usual_port_of(std::string_view name) {
  for (const auto& [word, port] : kUsualPorts) {
    if (contains(name, word)) return std::to_string(port);
  }
  return "";
}

// `port` applies if the address has none of its own. What is no address is skipped.
void add_address(Strings& hosts, std::string_view address, const std::string& port) {
  if (address.empty() || contains(address, "*")) return;
  try {
    policy::HostRule rule = policy::HostRule::parse(address, "");
    if (rule.port == 0 && !port.empty())
      rule = policy::HostRule::parse(rule.str() + ":" + port, "");
    if (!has(hosts, rule.str())) hosts.push_back(rule.str());
  } catch (const UsageError&) {
    return;
  }
}

void add_urls_in(Strings& hosts, std::string_view text) {
  for (size_t at = 0; (at = text.find("://", at)) != std::string_view::npos; at += 3) {
    size_t start = at;
    while (start > 0 && is_made_of(text.substr(start - 1, 1), "+")) --start;
    const std::string scheme = lower(text.substr(start, at - start));
    std::string_view authority = text.substr(at + 3);
    authority = authority.substr(0, authority.find_first_of("/?\"' "));
    authority.remove_prefix(authority.rfind('@') + 1);
    authority = authority.substr(0, authority.find_first_of("#;"));
    const std::string port = usual_port_of(scheme);
    if (scheme == "mongodb+srv") {
      // The SRV record names hosts in the same domain as the cluster.
      const std::string_view domain = cut(authority, '.').second;
      if (!policy::host_name(authority)) continue;
      const std::string rule =
          "*." + lower(contains(domain, ".") ? domain : authority) + ":" + port;
      if (!contains(domain, ".")) add_address(hosts, authority, port);
      if (!has(hosts, rule)) hosts.push_back(rule);
      continue;
    }
    const bool is_web = has({"http", "https", "ws", "wss"}, scheme);
    for (const std::string& address : split(authority, ',')) {
      if (is_web || !port.empty() || contains(address, ":")) add_address(hosts, address, port);
    }
  }
}

// Reads "Server=db,1433;User=me", "host=db port=5432" and "me:secret@tcp(db:3306)/app".
void add_connection_string(Strings& hosts, const std::string& name, std::string_view text) {
  if (const size_t at = text.rfind("tcp("); at != std::string_view::npos)
    add_address(hosts, cut(text.substr(at + 4), ')').first, "3306");
  std::map<std::string, std::string> fields;
  for (const std::string& field : split(text, contains(text, ";") ? ';' : ' ')) {
    const auto [key, value] = cut(field, '=');
    if (!value.empty()) fields[lower(trim(key))] = trim(value);
  }
  if (fields.size() < 2) return;
  for (const std::string key : {"host", "server", "data source"}) {
    const std::string place = replace_all(fields[key], "tcp:", "");
    if (contains(place, "/") || is_database(place)) continue;
    std::string port = fields["port"].empty() ? usual_port_of(name) : fields["port"];
    if (port.empty()) port = key == "host" ? "5432" : "1433";
    Strings addresses = split(place, ',');
    if (addresses.size() == 2 && key != "host") {
      port = trim(addresses.back());
      addresses.pop_back();
    }
    for (const std::string& address : addresses) add_address(hosts, cut(address, '\\').first, port);
  }
}

// Returns what comes before the word "host" or the like in a setting's name.
std::optional<std::string> prefix_of_host_setting(const std::string& name) {
  for (const std::string_view ending : {"host", "hostname", "hosts", "server", "servers",
                                        "endpoint", "address", "addr", "domain"}) {
    if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  return std::nullopt;
}

}  // namespace

NamedValues named_values_in(const Strings& args) {
  NamedValues values;
  for (size_t at = 0; at < args.size(); ++at) {
    const bool follows_flag =
        at > 0 && args[at - 1].starts_with('-') && !contains(args[at - 1], "=");
    if (args[at].starts_with('-')) {
      values.emplace_back(cut(args[at], '='));
    } else {
      values.emplace_back(follows_flag ? args[at - 1] : "", args[at]);
    }
  }
  return values;
}

Strings hosts_named_in(const NamedValues& values) {
  Strings hosts;
  for (const auto& [typed_name, value] : values) {
    const std::string name = lower(typed_name);
    add_urls_in(hosts, value);
    add_connection_string(hosts, name, value);
    const auto prefix = prefix_of_host_setting(name);
    // A server listens at 0.0.0.0, and an email address is no host.
    if (!prefix || value.starts_with("0.0.0.0") || value.find_first_of("/@ ") != std::string::npos)
      continue;
    const auto port = std::ranges::find_if(values, [&](const auto& other) {
      return lower(other.first) == *prefix + "port" && !other.second.empty();
    });
    const bool is_sure = name.ends_with("host") || name.ends_with("hostname");
    for (const std::string& address : split(value, ',')) {
      if (is_sure || address.find_first_of(".:") != std::string::npos)
        add_address(hosts, address, port != values.end() ? port->second : usual_port_of(name));
    }
  }
  return hosts;
}

bool has_private_name(std::string_view host) {
  const std::string name = policy::HostRule::parse(host, "").host;
  if (name == "*" || policy::is_literal(name) || name == policy::kUsersMachine) return false;
  return !contains(name, ".") || has({"local", "internal", "lan", "corp", "home", "intranet"},
                                     name.substr(name.rfind('.') + 1));
}

}  // namespace box::clients
