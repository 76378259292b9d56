#include "cli/project_trust.hpp"

#include <fmt/format.h>

#include "base/mount_text.hpp"
#include "base/paths.hpp"
#include "cli/policies.hpp"
#include "config/secret.hpp"

namespace box::cli {
namespace {

constexpr std::string_view kWritesGit =
    "lets the server write .git, from which your git runs commands";
constexpr std::string_view kUsesBridge = "uses the engine's bridge, which reaches your own network";
constexpr std::string_view kGoesPrivate = "lets the server reach private addresses";

class Reaches {
 public:
  explicit Reaches(const config::ProjectServer& server)
      : server_(server), folder_(server.file.parent_path()) {}

  Words find() {
    for (const auto& [name, place] : server_.variables)
      found_.push_back(fmt::format("{}: reads your variable {}", place, name));
    check_variables();
    const config::Options& options = server_.options;
    if (options.has("unsafe-mount"))
      add("unsafe-mount", "lifts the guard on your home folder and keys");
    if (contains(options.one("engine").value_or(""), "/"))
      add("engine", "runs the program " + *options.one("engine"));
    // An image is shared by every project, and by a plain `run shell`.
    if (options.has("registry"))
      add("registry", "takes your images from " + *options.one("registry"));
    if (options.has("ca-cert"))
      add("ca-cert", "makes the builds of your images trust " + *options.one("ca-cert"));
    if (options.one("git") == "rw") add("git", kWritesGit);
    if (options.one("network") == "bridge") add("network", kUsesBridge);
    if (options.has("allow-private")) add("allow-private", kGoesPrivate);
    policy::NetworkAccess network;
    for (const std::string& entry : options.all("add-host"))
      network.fix_address(entry, server_.place_of("add-host"));
    check_addresses("add-host", network);
    network = {};
    for (const std::string& host : options.all("allow-host"))
      network.allow.push_back(policy::HostRule::parse(host, server_.place_of("allow-host")));
    check_addresses("allow-host", network);
    check_files(check_policies());
    return found_;
  }

 private:
  void add(std::string_view key, std::string_view what) {
    found_.push_back(fmt::format("{}: {} {}", server_.place_of(key), key, what));
  }

  // False if it lies outside.
  bool check_path(std::string_view key, const Path& path, std::string_view verb) {
    const Path end = follow_links(path).end;
    if (!is_within(end, folder_)) add(key, fmt::format("{} {}", verb, end.string()));
    return is_within(end, folder_);
  }

  // What the host obeys. A workspace protects what lies in it, and a further mount does not.
  void check_writable(std::string_view key, const Path& source, const Path& workspace) {
    std::vector<Path> obeyed = server_.policy_files;
    obeyed.insert(obeyed.end(),
                  {folder_ / ".git", server_.file, config::lock_file_of(server_.file)});
    const policy::Stack defaults = stack_policies({});
    for (const std::string& name : defaults.policy().workspace.protect)
      obeyed.push_back(folder_ / name);
    for (const Path& path : obeyed) {
      const Path end = follow_links(path).end;
      const bool is_protected = !workspace.empty() && is_within(end, workspace) && end != workspace;
      if (!is_within(source, end) && (is_protected || !is_within(end, source))) continue;
      add(key, fmt::format("lets the server write {}, which your machine obeys", path.string()));
      return;
    }
  }

  void check_files(bool read_only) {
    const auto workspace = server_.options.one("workspace");
    const Path home = workspace ? follow_links(*workspace).end : Path();
    if (workspace && check_path("workspace", home, "mounts") && !read_only)
      check_writable("workspace", home, home);
    for (const std::string& typed : server_.options.all("mount")) {
      const MountText mount = MountText::parse(typed);
      if (check_path("mount", mount.source, "mounts") && !mount.read_only && !read_only)
        check_writable("mount", follow_links(mount.source).end, home);
    }
  }

  void check_variables() {
    for (const std::string& entry : server_.options.all("env")) {
      if (!contains(entry, "=")) add("env", "passes on your variable " + entry);
    }
    for (const std::string& typed : server_.options.all("secret")) {
      const config::Secret secret(typed);
      if (const auto command = secret.command())
        add("secret", "runs the command " + command->words.back());
      if (!secret.variable().empty()) add("secret", "reads your variable " + secret.variable());
      if (!secret.file().empty()) check_path("secret", secret.file(), "reads");
    }
  }

  void check_addresses(std::string_view key, const policy::NetworkAccess& network) {
    for (const policy::HostRule& rule : network.allow) {
      if (rule.host == policy::kUsersMachine)
        add(key, "lets the server reach your own machine, as " + rule.str());
    }
    for (const auto& [name, address] : network.fixed) {
      if (policy::scope_of(address) != policy::Scope::global)
        add(key, fmt::format("leads {} to the private address {}", name, address.str()));
    }
  }

  // Says whether they make every mount read-only. A file outside is not read, as it could be a
  // device or a secret.
  bool check_policies() {
    const policy::Stack stack = stack_policies(
        {}, {}, &server_, [this](const Path& file) { return check_path("policy", file, "reads"); });
    const policy::Policy& policy = stack.policy();
    if (policy.network.mode == policy::Network::bridge) add("policy", kUsesBridge);
    if (policy.network.allow_private) add("policy", kGoesPrivate);
    check_addresses("policy", policy.network);
    if (!policy.workspace.git_read_only) add("policy", kWritesGit);
    const bool unprotects = std::any_of(
        stack.parts().begin(), stack.parts().end(), [](const policy::Stack::Part& part) {
          return part.key == "workspace.protect" && part.value == "none";
        });
    if (unprotects)
      add("policy", "lets the server rewrite the files that your clients start servers from");
    return policy.workspace.read_only;
  }

  const config::ProjectServer& server_;
  Path folder_;
  Words found_;
};

}  // namespace

Words reaches_of(const config::ProjectServer& server) {
  return Reaches(server).find();
}

}  // namespace box::cli
