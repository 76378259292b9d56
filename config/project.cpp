#include "config/project.hpp"

#include <fmt/format.h>

#include "base/os/paths.hpp"
#include "config/run_options.hpp"

namespace box::config {
namespace {

// `serve` splits a tool's name at the first "__", so a server's name must not hold one.
void check_name(const yaml::Node& server) {
  const std::string& name = server.key();
  if (name.empty() || name.size() > kLongestName || !is_made_of(name, "_-") ||
      !is_made_of(name.substr(0, 1), "") || contains(name + "_", "__")) {
    server.fail(
        fmt::format("'{}' can't be a server's name; use up to {} letters and digits, with - or a "
                    "single _ between them",
                    name, kLongestName));
  }
}

std::string expand(const yaml::Node& node, Project::Variables variables, ProjectServer& server) {
  std::string expanded;
  std::string_view rest = node.text();
  for (size_t at = 0; (at = rest.find("${")) != std::string_view::npos;) {
    if (at > 0 && rest[at - 1] == '$') {
      expanded.append(rest.substr(0, at)) += '{';
      rest.remove_prefix(at + 2);
      continue;
    }
    const auto [inside, after] = cut(rest.substr(at + 2), '}');
    const std::string name(inside.substr(0, inside.find(":-")));
    if (name.empty() || !is_made_of(name, "_") || contains(inside, "${") ||
        !contains(rest.substr(at), "}"))
      node.fail("write a variable as ${NAME} or ${NAME:-default}, and a plain ${ as $${");
    server.variables.try_emplace(name, node.place());
    const bool reads = variables == Project::Variables::read;
    const char* value = reads ? std::getenv(name.c_str()) : nullptr;
    expanded += rest.substr(0, at);
    if (name != inside && (value == nullptr || *value == '\0')) {
      expanded += inside.substr(name.size() + 2);
    } else if (value == nullptr && reads) {
      node.fail(
          fmt::format("the variable {0} is not set. Clients pass few on: put it in the entry's "
                      "\"env\", or write ${{{0}:-default}}",
                      name));
    } else {
      expanded += reads ? value : name;
    }
    rest = after;
  }
  return expanded.append(rest);
}

// `args: --db, /x` and `env: A=1, B=2` are one value each to YAML, and two to their authors.
void refuse_joined_values(const yaml::Node& node) {
  const size_t comma = node.is_bare() ? node.text().find(", ") : std::string::npos;
  if (comma == std::string::npos) return;
  const auto [next_name, next_value] = cut(std::string_view(node.text()).substr(comma + 2), '=');
  const bool is_second_variable = !next_value.empty() && is_made_of(next_name, "_");
  if (node.key() == "args" ? node.text().starts_with('-') : is_second_variable)
    node.fail("this is read as one value; write a list as [a, b], or put quotes around it");
}

// Returns the node's values as they would be typed after the option.
Strings values_in(const yaml::Node& node, const Option& option) {
  if (option.is_switch()) return node.flag() ? Strings{"true"} : Strings();
  if (option.use == Option::Use::once) return {node.text()};
  if (option.names_variable()) refuse_joined_values(node);
  if (!node.is_map() || !option.names_variable()) {
    const Strings values = node.texts();
    return values.empty() && option.kind == Option::Kind::allow_list ? Strings{""} : values;
  }
  return strings_of(node.members(), [](const yaml::Node& entry) {
    return entry ? entry.key() + "=" + entry.text() : entry.key();
  });
}

void add_layer(ProjectServer& server, const yaml::Node& layer) {
  Options options;
  for (const yaml::Node& node : layer.members()) {
    const std::string& key = node.key();
    server.places[key] = node.place();
    if (key == "server" || key == "args") continue;
    const Option& option = run_option(key);
    if (node.is_null() && option == kRun.allow_tool)
      node.fail("'allow-tool' needs a list; write [] to allow no tool");
    if (option == kRun.policy) {
      if (node.is_null()) server.policies.clear();
      for (const yaml::Node& policy : node.is_list() ? node.items() : std::vector{node}) {
        if (policy) server.policies.push_back(policy);
      }
      continue;
    }
    if (node.is_null() || option.is_switch()) server.options.remove(option);
    for (const std::string& value : node ? values_in(node, option) : Strings())
      options.add(option,
                  node.checked([&] { return option.anchored(value, server.file.parent_path()); }),
                  node.place());
  }
  server.options.overlay(options);
}

}  // namespace

const std::string& ProjectServer::place_of(std::string_view error) const {
  const std::string_view first = error.substr(0, error.find_first_of(": "));
  const auto found = places.find(first.starts_with("--") ? first.substr(2) : first);
  return found != places.end() ? found->second : places.at("");
}

Project Project::load(const std::optional<std::string>& typed) {
  Path file = user_path(typed.value_or(std::string(kProjectFileName)), "--file");
  file = follow_links(file.parent_path()).end / file.filename();
  const auto text = read_file(file);
  if (!text)
    throw UsageError(
        fmt::format("there is no project file {}; name one with -f FILE", file.string()));
  return {*text, file};
}

Project::Project(std::string_view text, Path file)
    : file_(std::move(file)), root_(yaml::Node::parse(text, file_)) {
  root_.allow_only({"defaults", "servers"});
  Strings keys = names_in(kRun.all());
  root_["defaults"].allow_only(keys);
  append(keys, {"server", "args"});
  const auto& servers = root_["servers"].members();
  if (servers.empty())
    root_.fail("it names no server; add one under 'servers:', as in 'files: {server: filesystem}'");
  if (servers.size() > kMaxServers)
    root_["servers"].fail(
        fmt::format("these are over the limit of {} servers; split the file", kMaxServers));
  for (const yaml::Node& server : servers) {
    check_name(server);
    server.allow_only(keys);
    if (!server["server"])
      server.fail(
          fmt::format("'{}' needs a 'server', such as filesystem or npx://PACKAGE", server.key()));
  }
}

Strings Project::names() const {
  return strings_of(root_["servers"].members(), &yaml::Node::key);
}

ProjectServer Project::server(const std::string& name, Variables variables,
                              const Options& base) const {
  if (!root_["servers"][name].present())
    throw UsageError(
        fmt::format("{} has no server '{}'; {}", file_.string(), name, suggest(name, names())));
  ProjectServer server{.name = name, .file = file_, .options = base};
  const auto expanded = [&](const yaml::Node& node) { return expand(node, variables, server); };
  const yaml::Node own = root_["servers"][name].with_texts(expanded);
  server.places[""] = own.place();
  server.server = own["server"].text();
  refuse_joined_values(own["args"]);
  server.args = own["args"].texts();
  add_layer(server, root_["defaults"].with_texts(expanded));
  server.defaults = server.options;
  add_layer(server, own);
  if (!server.options.has(kRun.name)) server.options.add(kRun.name, name);
  return server;
}

ProjectServer read_defaults(const yaml::Node& defaults, const Path& file,
                            Project::Variables variables) {
  defaults.allow_only(names_in(kRun.all()));
  for (const Option& option : {kRun.name, kRun.bin, kRun.digest, kRun.exec, kRun.dry_run}) {
    if (const yaml::Node& node = defaults[option.name]; node.present())
      node.fail(
          fmt::format("'{}' can't suit every server; put it in that server's entry", option.name));
  }
  ProjectServer server{.file = file};
  add_layer(server, defaults.with_texts(
                        [&](const yaml::Node& node) { return expand(node, variables, server); }));
  for (const Option& option : kRun.all()) {
    if (option.kind == Option::Kind::choice && variables == Project::Variables::read)
      defaults[option.name].checked([&] { server.options.choice(option); });
  }
  server.options.mark_as_defaults();
  return server;
}

Path lock_file_of(const Path& project_file) {
  return Path(project_file)
      .replace_extension(project_file.extension() == ".lock" ? ".lock.lock" : ".lock");
}

}  // namespace box::config
