#include "sandbox/manage/lock_draft.hpp"

#include <set>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "config/project.hpp"
#include "profiles/package.hpp"
#include "sandbox/plan/project_lock.hpp"
#include "sandbox/plan/project_servers.hpp"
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

config::LockedServer lock_server(const config::Invocation& named, const config::Lock& old,
                                 bool updates, const launcher::BackendFactory& backends) {
  const config::Invocation server = updates ? named : at_locked_version(named, old);
  const Plan plan = Plan::from(server);
  const profiles::Server& profile = plan.spec.server;
  const bool is_built_in = profile.kind == profiles::Server::Kind::built_in;
  build_image_of(server, {.only_if_missing = !updates || is_built_in}, backends);
  const auto backend = backends(plan.engine);
  const auto image = backend->find_image(profile.image);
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
    // From now on the image is asked for by its version, and this tag saves a second build.
    const std::string pinned = profiles::at_version(profile.typed, locked.version);
    backend->tag_image(image->id, profiles::Server::named(pinned, profile.bin).image);
  }
  if (!plan.spec.exec) locked.offers = probe_offers(server, backends);
  return locked;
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
    fresh.servers[name] = lock_server(server, old, mode == Mode::update, backends);
    // A lock that covers only tools is checked for those alone.
    if (mode == Mode::check && old.servers.contains(name))
      fresh.servers[name].tools_only = old.servers.at(name).tools_only;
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
