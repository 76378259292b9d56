#include <fmt/format.h>

#include <set>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/text/diff.hpp"
#include "cli/commands/build.hpp"
#include "cli/subcommand.hpp"
#include "config/project.hpp"
#include "launcher/image/image.hpp"
#include "profiles/package.hpp"
#include "sandbox/plan/project_lock.hpp"
#include "sandbox/plan/project_servers.hpp"
#include "sandbox/runtime/tool_probe.hpp"

namespace box::cli {
namespace {

// A registry's digest holds on every architecture, and an image may be known to several registries.
Strings digests_of(const launcher::Image& image, const Strings& locked) {
  if (image.is_any_of(locked)) return locked;
  std::set<std::string> digests(image.digests.begin(), image.digests.end());
  // Docker's containerd store shows the id as a digest even if no registry has the image. That id
  // covers the build's attestation, so it changes even when a rebuild changes nothing.
  if (digests.contains(image.id) && !image.content_digest.empty())
    digests.insert(image.content_digest);
  return digests.empty() ? Strings{image.id} : Strings(digests.begin(), digests.end());
}

config::LockedServer lock_server(const Invocation& named, const config::Lock& old, bool updates) {
  const Invocation server = updates ? named : sandbox::at_locked_version(named, old);
  const sandbox::Plan plan = sandbox::Plan::from(server);
  const profiles::Server& profile = plan.spec.server;
  build_image_of(server, {}, !updates || profile.kind == profiles::Server::Kind::built_in);
  const auto engine = launcher::Engine::find(plan.engine);
  const auto image = launcher::find_image(engine, profile.image);
  if (!image)
    throw Failure("the image " + profile.image + " was removed once made; run this again");

  config::LockedServer locked{.server = named.origin->server};
  if (profile.recipe) {
    locked.recipe = profile.recipe_hash();
  } else {
    const auto before = old.servers.find(named.origin->name);
    locked.digests =
        digests_of(*image, before != old.servers.end() ? before->second.digests : Strings());
  }
  if (profile.kind == profiles::Server::Kind::package) {
    locked.version = image->version;
    // From now on it is asked for by its version, and need not be built again.
    engine.ask(
        {"tag", image->id,
         profiles::Server::named(profiles::at_version(profile.typed, locked.version), profile.bin)
             .image});
  }
  if (!plan.spec.exec) locked.offers = sandbox::probe_offers(server);
  return locked;
}

int lock(const Invocation& given) {
  const bool checks = given.options.has("check");
  const bool updates = given.options.has("update");
  if (checks && updates)
    throw UsageError("--check changes nothing, so it can't go with --update; keep one");
  const std::vector<Invocation> servers = sandbox::project_servers(given, given.operands);
  for (const Invocation& server : servers)
    sandbox::Plan::from(server);  // So that a slip is found before a build.
  const Path file = config::lock_file_of(servers[0].origin->file);
  const auto old = config::Lock::read(file);
  if (checks && !old) {
    say(fmt::format("there is no {}; run 'mcp-box lock'", file.string()));
    return 1;
  }
  config::Lock fresh = given.operands.empty() ? config::Lock() : old.value_or(config::Lock());
  for (const Invocation& server : servers) {
    const std::string& name = server.origin->name;
    say("asking " + name + " for its tools");
    fresh.servers[name] = lock_server(server, old.value_or(config::Lock()), updates);
    // A lock that covers only tools is checked for those alone.
    if (checks && old->servers.contains(name))
      fresh.servers[name].tools_only = old->servers.at(name).tools_only;
  }
  const std::string text = fresh.str();
  if (old && old->str() == text) {
    say(file.string() + " is up to date");
    return 0;
  }
  if (old) print(line_diff(old->str(), text));
  if (checks) {
    say(fmt::format("the servers differ from {}; if that is right, run 'mcp-box lock'",
                    file.string()));
    return 1;
  }
  if (text.size() > kMaxUserFileBytes)
    throw Failure(
        "the servers' tools are too large to lock, at over 16 MiB; split the project file");
  replace_file(file, text, 0644);
  say("wrote " + file.string());
  return 0;
}

}  // namespace

Subcommand lock_command() {
  return {
      .name = "lock",
      .synopsis = "[-f FILE] [NAME...] [options]",
      .summary = "Record a project's images, versions and definitions in mcp-box.lock",
      .options = {sandbox::kDefaultFileOption,
                  sandbox::kTrustOption,
                  {"check", "", "write nothing, and exit 1 if a server differs from the lock"},
                  {"update", "", "first get the newest packages and images that the file allows"},
                  config::run_option("engine")},
      .max_operands = kAnyNumber,
      .run = lock};
}

}  // namespace box::cli
