#include "sandbox/runtime/sandbox.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "audit/store.hpp"
#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "launcher/mounts/git.hpp"
#include "launcher/mounts/guarded_mounts.hpp"
#include "launcher/mounts/reserved_paths.hpp"

namespace box::sandbox {
namespace {

// Made by us, since the engine would make a missing folder root's.
void make_folders(const launcher::Spec& spec) {
  for (const launcher::Mount& other : spec.anchored) {
    std::error_code its_own_problem;
    if (other.role == launcher::Mount::Role::workspace && follow_links(other.source).links.empty())
      std::filesystem::create_directories(other.source, its_own_problem);
  }
  for (const launcher::Mount& mount : spec.mounts) {
    if (mount.role == launcher::Mount::Role::data) make_private_folder(mount.source);
    if (mount.role != launcher::Mount::Role::workspace) continue;
    std::error_code error;
    std::filesystem::create_directories(mount.source, error);
    if (error)
      throw UsageError(fmt::format("--workspace: can't make {}: {}; choose another folder",
                                   mount.source.string(), error.message()));
  }
}

// They were checked when the plan was made, which may be long before a launch.
void refuse_new_links(const launcher::Spec& spec) {
  for (const launcher::Mount& mount : spec.mounts) {
    const Route route = follow_links(mount.source);
    if (mount.role == launcher::Mount::Role::data || route.links.empty()) continue;
    throw Failure(
        fmt::format("{} has become a link to {} since the start; remove it, or restart the client "
                    "if you made it",
                    route.links[0].string(), route.end.string()));
  }
}

// So that a server can't bare a file by replacing the link that led to it.
void remember_targets(launcher::Spec& spec, const std::vector<launcher::Mount>& mounts) {
  for (const launcher::Mount& mount : mounts) {
    const bool hidden = mount.role == launcher::Mount::Role::mask;
    const auto same = [&](const launcher::GuardedPath& guarded) {
      return guarded.path == mount.source && guarded.hidden == hidden;
    };
    const bool guards = hidden || (mount.role == launcher::Mount::Role::guard && mount.read_only);
    if (guards && std::none_of(spec.guarded.begin(), spec.guarded.end(), same))
      spec.guarded.push_back({mount.source, hidden});
  }
}

void add_secret(launcher::Spec& spec, Masker& masker, const config::Secret& secret,
                const std::string& value) {
  spec.variables.push_back({secret.name(), value, true});
  masker.add(secret.name(), value);
  if (Masker::is_distinctive(value)) return;
  say(spec.label +
      fmt::format("the secret {} is short or word-like, so it is masked in the log and on "
                  "stderr, but not in results",
                  secret.name()));
}

// A command may wait for the user, who should not be asked for a server that is not in use.
Masker read_secrets(Plan& plan, std::vector<config::Secret>& unread) {
  Masker masker;
  for (const config::Secret& secret : plan.secrets) {
    if (secret.command() && (plan.lifecycle.lazy || !plan.spec.label.empty())) {
      unread.push_back(secret);
      masker.add_name(secret.name());
    } else {
      add_secret(plan.spec, masker, secret, secret.read());
    }
  }
  return masker;
}

}  // namespace

Sandbox::Sandbox(Loop& loop, Plan plan)
    : loop_(loop),
      plan_(std::move(plan)),
      masker_(read_secrets(plan_, unread_secrets_)),
      writer_(loop, audit::Store(state_folder()).path_of(plan_.spec.id), plan_.spec.id,
              plan_.syncs_calls),
      flood_limiter_(loop, writer_),
      journal_(flood_limiter_, masker_, plan_.kept_arguments),
      pins_(loop,
            {plan_.key(),
             {plan_.spec.server.identity, plan_.name, plan_.workspace, plan_.project_file}},
            [this](const std::string& problem) { say("warning: " + problem); }) {
  journal_.start(plan_.describe(plan_.spec.variables));
  if (const auto failure = journal_.flush()) throw Failure(*failure);
  append(plan_.warnings, launcher::git_warnings(plan_.spec));
  for (const std::string& warning : plan_.warnings) say(warning);
  if (!plan_.policy.workspace.git_read_only && !plan_.workspace.empty()) {
    const auto identity = launcher::git_identity(plan_.workspace);
    plan_.spec.variables.insert(plan_.spec.variables.begin(), identity.begin(), identity.end());
  }
}

void Sandbox::launch(Events events) {
  events_ = std::move(events);
  state_ = State::starting;
  protection_lost_ = false;
  why_terminated_.clear();
  why_expected_.clear();
  container_.reset();
  if (plan_.refusal.empty()) {
    read_next_secret();
  } else {
    end_soon({kFailureStatus, plan_.refusal});
  }
}

void Sandbox::say(std::string_view text) const {
  constexpr size_t kLongestText = 4096;
  box::say(plan_.spec.label + std::string(head(masker_.for_terminal(text), kLongestText)));
}

void Sandbox::refuse_masks_of(const Strings& secrets) {
  for (const std::string& name : secrets) masker_.add_name(name);
}

void Sandbox::confirm_started() {
  if (container_) container_->confirm_started();
}

void Sandbox::read_next_secret() {
  if (unread_secrets_.empty()) {
    start_container();
    return;
  }
  const auto on_answer = [this](const Captured& answer) {
    try {
      add_secret(plan_.spec, masker_, unread_secrets_.front(),
                 unread_secrets_.front().value_in(answer));
    } catch (const Error& error) {
      end_soon({error.status(), error.what()});
      return;
    }
    unread_secrets_.erase(unread_secrets_.begin());
    next_turn_.emplace(loop_, [this] { read_next_secret(); });
    next_turn_->start(Milliseconds(0));
  };
  try {
    secret_command_.emplace(loop_, unread_secrets_.front().command().value(),
                            config::Secret::kCommandLimit, on_answer);
  } catch (const Error& error) {
    end_soon({error.status(), error.what()});
  }
}

void Sandbox::start_container() {
  try {
    refuse_new_links(plan_.spec);
    make_folders(plan_.spec);
  } catch (const Error& error) {
    end_soon({error.status(), error.what()});
    return;
  }
  search_.emplace(loop_, plan_.spec, [this](const auto& searched) { launch_guarded(searched); });
}

void Sandbox::launch_guarded(const launcher::BackgroundSearch::Result& searched) {
  const launcher::Spec& spec = searched.spec;
  Strings warnings = searched.warnings;
  try {
    if (!searched.failure.empty()) throw Failure(searched.failure);
    refuse_new_links(spec);  // The search may have taken a while.
    // Before the mounts are chosen, so that no change falls between the two.
    guard_.emplace(loop_, spec, [this] { check_workspace(); });
    container_spec_ = spec;
    container_spec_.mounts = launcher::guarded_mounts(spec, warnings);
    if (plan_.policy.workspace.checks_new_files)
      container_spec_.reserved = launcher::reserved_paths(spec);
    for (const std::string& warning : warnings) say(warning);
    remember_targets(plan_.spec, container_spec_.mounts);
    container_ =
        launcher::backend_for(plan_.engine)
            ->launch(
                loop_, container_spec_, masker_,
                launcher::Container::Events{
                    .on_started =
                        [this](launcher::Started container) { on_started(std::move(container)); },
                    .on_gate_sockets =
                        [this](std::vector<Fd> sockets) { open_gate(std::move(sockets)); },
                    .on_stalled = events_.on_stalled,
                    .on_ended = [this](launcher::Ending ending) { end(std::move(ending)); }});
  } catch (const Error& error) {
    end_soon({error.status(), error.what()});
  }
}

void Sandbox::on_started(launcher::Started container) {
  state_ = State::running;
  image_id_ = json::View(container.description.str())["image"].text();
  journal_.launch(container.description);
  journal_.flush();
  const bool has_init = json::View(container.description.str())["transport"].equals("direct");
  if (!has_init && !plan_.spec.search.empty()) {
    say("warning: on the engine's stream the server can make a protected name that doesn't exist "
        "yet, such as .mcp.json. That is recorded, but not prevented");
  }
  events_.on_started(std::move(container.input), std::move(container.output));
}

void Sandbox::open_gate(std::vector<Fd> sockets) {
  try {
    gate_.emplace(loop_,
                  proxy::Gate::Setup{plan_.policy.network, plan_.web_proxy, masker_, journal_,
                                     events_.open_calls, plan_.spec.label},
                  std::move(sockets));
  } catch (const Failure& failure) {
    say(failure.what());
    terminate(kFailureStatus, failure.what());
  }
}

void Sandbox::check_workspace() {
  if (!guard_) return;
  for (const auto& change : guard_->changes()) {
    journal_.workspace(change.path.string(), change.appeared ? "appeared" : "replaced");
    journal_.flush();
    protection_lost_ = true;
    if (!change.suspect) continue;
    say(
        fmt::format("warning: {} is new since the launch, and the server may have written it; look "
                    "before you use it",
                    change.path.string()));
  }
  if (protection_lost_ && state_ == State::running) events_.on_protection_lost();
}

void Sandbox::terminate(int status, const std::string& why) {
  if (state_ == State::idle || !why_terminated_.empty()) return;
  why_terminated_ = why_expected_.empty() ? with_progress(why) : why_expected_;
  secret_command_.reset();
  search_.reset();
  if (!container_ || !container_->terminate()) end_soon({status, "the server had not started"});
}

void Sandbox::abort(const std::string& problem) {
  const bool launched = std::exchange(state_, State::idle) == State::running;
  next_turn_.reset();
  secret_command_.reset();
  search_.reset();
  container_.reset();
  guard_.reset();
  gate_.reset();
  if (launched) journal_.exit(plan_.spec.container_name(), kFailureStatus, problem);
  say(problem);
}

std::string Sandbox::with_progress(const std::string& why) const {
  if (!container_ || !container_->waits_for_image()) return why;
  return why + " while the server's image was being made. That goes on; try again in a few minutes";
}

void Sandbox::end_soon(launcher::Ending ending) {
  next_turn_.emplace(loop_, [this, ending = std::move(ending)] { end(ending); });
  next_turn_->start(Milliseconds(0));
}

void Sandbox::end(launcher::Ending ending) {
  const bool launched = std::exchange(state_, State::idle) == State::running;
  check_workspace();
  guard_.reset();
  gate_.reset();
  if (why_terminated_.empty()) why_terminated_ = why_expected_;
  if (!why_terminated_.empty())
    ending.reason = launched ? why_terminated_ + "; " + ending.reason : why_terminated_;
  if (launched) journal_.exit(plan_.spec.container_name(), ending.status, ending.reason);
  // A command that fails has said why itself.
  const bool surprising = plan_.spec.exec ? ending.status == kFailureStatus : ending.status != 0;
  if (!launched || (surprising && why_terminated_.empty())) say(ending.reason);
  events_.on_ended(ending);
}

void Sandbox::stop(const launcher::Ending& ending) {
  journal_.stop(ending.status, ending.reason, writer_.dropped());
  // A secret's digits in the hash would be chance, so this is not masked.
  box::say(plan_.spec.label + journal_.flush().value_or(fmt::format(
                                  "the log of {} has the head {}", plan_.spec.id, writer_.head())));
}

}  // namespace box::sandbox
