#include "sandbox/manage/lock_draft.hpp"

#include <set>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "config/project.hpp"
#include "profiles/package.hpp"
#include "sandbox/plan/plan_shell.hpp"
#include "sandbox/plan/project_lock.hpp"
#include "sandbox/plan/project_servers.hpp"
#include "sandbox/plan/server_choice.hpp"
#include "sandbox/plan/server_image.hpp"
#include "sandbox/runtime/tool_probe.hpp"

namespace box::sandbox {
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

// Returns the package at its exact version and with all its dependencies, so that the image whose
// tools are locked is built as everyone else's will be.
config::Invocation resolved(config::Invocation server, bool updates,
                            const launcher::BackendFactory& backends) {
  std::string& typed = server.operands[0];
  if (!updates) {
    // The version that the user has been running is the one to lock.
    const Plan plan = Plan::from(server);
    if (const auto image = backends(plan.engine)->find_image(plan.spec.server.image))
      typed = profiles::at_version(typed, image->version);
  }
  const launcher::Resolution resolution = resolve_package(server, backends);
  typed = profiles::at_version(typed, resolution.version);
  server.options.add(kLockedDependencies, resolution.dependencies);
  return server;
}

config::LockedServer lock_server(const config::Invocation& named, const config::Lock& old,
                                 LockDraft::Mode mode, const launcher::BackendFactory& backends) {
  const bool updates = mode == LockDraft::Mode::update;
  const auto found = old.servers.find(named.origin->name);
  const config::LockedServer before =
      found != old.servers.end() ? found->second : config::LockedServer();
  config::Invocation server = updates ? named : at_locked_version(named, old);
  const auto package = profiles::Package::parse(server.operands[0]);
  // An earlier release's lock is checked only for what that release recorded.
  const bool checks_old_lock = mode == LockDraft::Mode::check &&
                               profiles::is_released_recipe(server_of(server), before.recipe);
  if (package && !server.options.has(kLockedDependencies) && !checks_old_lock)
    server = resolved(server, updates, backends);

  const Plan plan = Plan::from(server);
  const profiles::Server& profile = plan.spec.server;
  const bool is_image = profile.kind == profiles::Server::Kind::image;
  // Any other image's tag covers all that is in it.
  const bool may_be_stale = is_image || (package && profile.options.dependencies.empty());
  build_image_of(server, {.only_if_missing = !updates || !may_be_stale}, backends);
  const auto image = backends(plan.engine)->find_image(profile.image);
  if (!image)
    throw Failure("the image " + profile.image + " was removed once made; run this again");

  config::LockedServer locked{.server = named.origin->server,
                              .recipe = checks_old_lock ? before.recipe : profile.recipe_hash(),
                              .options = resolution_options(server),
                              .dependencies = profile.options.dependencies};
  if (is_image) locked.digests = digests_of(*image, before.digests);
  if (package && package->origin == profiles::Package::Origin::registry)
    locked.version = image->version;
  if (!plan.spec.exec) locked.offers = probe_offers(server, backends);
  // A lock that covers only tools is checked for those alone.
  locked.tools_only = mode == LockDraft::Mode::check && before.tools_only;
  return locked;
}

// A check does not count mcp-box's own rewording of a built-in tool as a change.
void keep_earlier_wording(const config::Invocation& server, const config::LockedServer& old,
                          config::LockedServer& fresh) {
  const Plan plan = Plan::from(server);
  auto upgraded = old.offers;
  for (auto& [client, offer] : upgraded) upgrade_locked_offer(plan, offer);
  if (upgraded == fresh.offers) fresh.offers = old.offers;
}

}  // namespace

LockDraft LockDraft::make(const config::Invocation& given, Mode mode,
                          const launcher::BackendFactory& backends) {
  const std::vector<config::Invocation> servers = project_servers(given, given.operands);
  // A mistake in the last server should not have to wait for the first one's build.
  for (const config::Invocation& server : servers) Plan::from(server);
  LockDraft draft{.file = config::lock_file_of(servers[0].origin->file)};
  const auto stored = config::Lock::read(draft.file);
  if (stored) draft.before = stored->str();
  if (mode == Mode::check && !stored) return draft;
  const config::Lock old = stored.value_or(config::Lock());
  config::Lock fresh = given.operands.empty() ? config::Lock() : old;
  for (const config::Invocation& server : servers) {
    const std::string& name = server.origin->name;
    say("asking " + name + " for its tools");
    fresh.servers[name] = lock_server(server, old, mode, backends);
    if (mode == Mode::check && old.servers.contains(name))
      keep_earlier_wording(server, old.servers.at(name), fresh.servers[name]);
  }
  draft.after = fresh.str();
  return draft;
}

void LockDraft::write() const {
  if (after.size() > kMaxUserFileBytes)
    throw Failure(
        "the servers' tools are too large to lock, at over 16 MiB; split the project file");
  replace_file(file, after, 0644);
}

}  // namespace box::sandbox
