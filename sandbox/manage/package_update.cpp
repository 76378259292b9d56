#include "sandbox/manage/package_update.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "audit/read/overview.hpp"
#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/text/units.hpp"
#include "base/workspace.hpp"
#include "config/pin_file.hpp"
#include "config/settings.hpp"
#include "launcher/secret_arguments.hpp"
#include "profiles/package.hpp"
#include "sandbox/manage/recorded_run.hpp"
#include "sandbox/manage/start_trial.hpp"
#include "sandbox/plan/server_choice.hpp"
#include "sandbox/plan/server_image.hpp"

namespace box::sandbox {
namespace {

using config::kRun;

constexpr const char* kTrialName = "mcp-box-update";
constexpr const char* kMadeUpValue = "placeholder";

void add_runs(std::vector<InstalledPackage>& packages) {
  const audit::Store store(state_folder());
  for (const std::string& id : store.ids()) {
    const auto run = audit::Overview::of(store, id, audit::Overview::Depth::start);
    const json::View start(run ? std::string_view(run->start) : "");
    const std::string name = start["name"].text();
    if (name == kTrialName || start["exec"].is_true()) continue;
    for (InstalledPackage& package : packages) {
      if (!start["server"].equals(package.record.server)) continue;
      if (!has(package.names, name)) package.names.push_back(name);
      if (const auto owner = owner_in(start)) package.owners.insert(owner->key());
      if (start["time"].text() > json::View(package.last_start)["time"].text())
        package.last_start = start.raw();
    }
  }
}

bool is_meant_by(const InstalledPackage& installed, const std::string& typed) {
  const auto package = profiles::Package::parse(installed.record.server);
  return has(installed.names, typed) ||
         (package &&
          has({installed.record.server, package->identity(), package->name, package->bare_name()},
              typed));
}

// Returns the run's arguments, with the empty workspace for each folder, and with no secret.
Strings harmless_arguments(json::View start) {
  Strings args = start["args"].texts();
  for (std::string& arg : args) {
    for (const std::string& key : launcher::secrets_named_in({arg}))
      arg = replace_all(arg, "{secret:" + key + "}", kMadeUpValue);
    for (const json::Item& mount : start["mounts"].items()) {
      const std::string target = mount.value["target"].text();
      if (!arg.starts_with('/') || !is_within(arg, target)) continue;
      const Path on_host = mount.value["source"].text() / Path(arg).lexically_relative(target);
      arg = is_directory(status_of(on_host)) ? Path(kWorkspace) : kWorkspace / Path(arg).filename();
      break;
    }
  }
  return args;
}

}  // namespace

std::vector<InstalledPackage> installed_packages(const config::Invocation& given,
                                                 const launcher::BackendFactory& backends) {
  const auto backend = backends(config::Settings::load().engine_for(given.options));
  const Strings images = backend->images();
  std::vector<InstalledPackage> packages;
  for (const config::PackageRecord& record : config::PackageRecord::all()) {
    if (!has(images, record.image) || profiles::is_superseded(record.image)) continue;
    packages.push_back(
        {record, backend->find_image(record.image).value_or(launcher::Image()).version});
  }
  add_runs(packages);
  for (const std::string& typed : given.operands) {
    if (std::ranges::any_of(packages, [&](const auto& each) { return is_meant_by(each, typed); }))
      continue;
    throw UsageError(fmt::format(
        "no built npx:// or uvx:// server is named '{}'; 'mcp-box list --all' shows them, and "
        "'mcp-box lock --update' updates a project's",
        typed));
  }
  std::erase_if(packages, [&](const InstalledPackage& package) {
    return !given.operands.empty() &&
           std::ranges::none_of(given.operands, std::bind_front(is_meant_by, package));
  });
  return packages;
}

bool is_older_version(std::string_view one, std::string_view other) {
  const auto numbers_in = [](std::string_view version) {
    std::vector<uint64_t> numbers;
    for (const std::string& part :
         split(version.substr(0, version.find_first_not_of("0123456789.")), '.'))
      numbers.push_back(parse_count(part).value_or(0));
    return numbers;
  };
  return numbers_in(one) < numbers_in(other);
}

// The record has the image's options, and a version that is only tried gets no default's secrets.
PackageUpdate::PackageUpdate(InstalledPackage package, const config::Options& options,
                             launcher::BackendFactory backends)
    : package_(std::move(package)),
      backends_(std::move(backends)),
      current_{.options = package_.record.options,
               .operands = {package_.record.server},
               .user_defaults = std::make_shared<config::ProjectServer>()},
      backend_(backends_(config::Settings::load().engine_for(options))) {
  current_.options.append(options.only({kRun.engine}));
}

PackageUpdate::~PackageUpdate() {
  try {
    if (owns_new_image_) backend_->remove_image(new_image_);
  } catch (const Failure&) {
    // `mcp-box prune --all-images` will remove it.
  }
}

bool PackageUpdate::is_held() const {
  const std::string& server = package_.record.server;
  return server.ends_with("@" + package_.version) || server.ends_with("==" + package_.version);
}

std::string PackageUpdate::find_version() const {
  // The new version must come from where the old one did.
  if (server_of(current_).image != package_.record.image) {
    throw Failure(
        "it was built with other settings of npm, pip or uv than those here; update it where they "
        "are the same");
  }
  config::Invocation newest = current_;
  if (is_held()) newest.operands[0] = server_of(current_).identity;
  return resolve_package(newest, backends_).version;
}

void PackageUpdate::try_version(const std::string& version) {
  config::Invocation candidate = current_;
  candidate.operands[0] = profiles::at_version(current_.operands[0], version);
  new_image_ = server_of(candidate).image;
  const bool is_missing = !backend_->find_image(new_image_);
  build_missing_image(candidate, backends_);
  owns_new_image_ = is_missing;
  before_ = list_tools_of(current_);
  after_ = list_tools_of(candidate);
}

// Many servers insist on a key, and others on a URL or a number where there is a variable at all.
TrialResult PackageUpdate::list_tools_of(config::Invocation server) const {
  const json::View start(package_.last_start);
  server.options.add(kRun.name, kTrialName);
  server.options.add(kRun.network, "none");
  server.args = harmless_arguments(start);
  config::Invocation with_variables = server;
  Strings names = start["env"].texts();
  append(names, start["secrets"].texts());
  for (const std::string& name : names)
    with_variables.options.add(kRun.env, name + "=" + kMadeUpValue);
  TrialResult result = try_start(Plan::from(with_variables), backends_);
  return result.tool_count || names.empty() ? result : try_start(Plan::from(server), backends_);
}

void PackageUpdate::take() {
  backend_->tag_image(new_image_, package_.record.image);
  if (before_.tool_count && after_.tool_count) accept_in_pins();
}

// A pin that differs from the old version's definition was not part of what the user has seen.
void PackageUpdate::accept_in_pins() const {
  const auto accept = [&](policy::Pins& pins) {
    policy::Definitions pinned = pins.accepted.definitions[policy::Kind::tool];
    policy::Definitions old = before_.offer.definitions[policy::Kind::tool];
    policy::Offer shown;
    for (const auto& [name, definition] : after_.offer.definitions[policy::Kind::tool]) {
      if (pinned[name] == old[name]) shown.definitions[policy::Kind::tool][name] = definition;
    }
    if (pins.accepted.instructions == before_.offer.instructions)
      shown.instructions = after_.offer.instructions;
    pins.approve(shown);
  };
  const Fd lock = config::PinFile::lock();
  Strings unreadable;
  for (const config::PinFile& file : config::PinFile::all(unreadable)) {
    if (package_.owners.contains(file.owner().key())) file.update(accept);
  }
}

}  // namespace box::sandbox
