#include "sandbox/runtime/launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "launcher/mounts/guarded_mounts.hpp"
#include "launcher/mounts/other_spellings.hpp"
#include "launcher/mounts/reserved_paths.hpp"
#include "policy/read_only_hint.hpp"
#include "proxy/gate/passed_sockets.hpp"
#include "proxy/gate/streamed_network.hpp"
#include "sandbox/runtime/tracker.hpp"

namespace box::sandbox {
namespace {

// mcp-box makes the folders, since the engine would make a missing folder root's.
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

// The mounts were checked when the plan was made, which may be long before a launch.
void refuse_new_links(const launcher::Spec& spec) {
  for (const launcher::Mount& mount : spec.mounts) {
    const ResolvedPath resolved = follow_links(mount.source);
    if (mount.role == launcher::Mount::Role::data || resolved.links.empty()) continue;
    throw Failure(
        fmt::format("{} has become a link to {} since the start; remove it, or restart the client "
                    "if you made it",
                    resolved.links[0].string(), resolved.end.string()));
  }
}

// Later containers guard the links' targets too, so a server can't expose a file by replacing the
// link that led to it.
void remember_targets(launcher::Spec& spec, const std::vector<launcher::Mount>& mounts) {
  for (const launcher::Mount& mount : mounts) {
    const bool hidden = mount.role == launcher::Mount::Role::hiding;
    const auto same = [&](const launcher::GuardedPath& guarded) {
      return guarded.path == mount.source && guarded.hidden == hidden;
    };
    const bool guards = hidden || (mount.role == launcher::Mount::Role::guard && mount.read_only);
    if (guards && std::none_of(spec.guarded.begin(), spec.guarded.end(), same))
      spec.guarded.push_back({mount.source, hidden});
  }
}

}  // namespace

Launch::Launch(Loop& loop, Sandbox& sandbox, Events events, Calls calls)
    : loop_(loop), sandbox_(sandbox), events_(std::move(events)), calls_(std::move(calls)) {
  attempt([this] { prepare(); });
}

Launch::~Launch() {
  if (sandbox_.tracker() != nullptr) sandbox_.tracker()->when_idle(nullptr);
}

// Runs a step of the start, unless that has been called off. An Error in it ends the launch.
void Launch::attempt(const Callback& step) {
  try {
    if (!is_ending_) step();
  } catch (const Error& error) {
    end({error.status(), error.what()});
  }
}

void Launch::prepare() {
  if (!sandbox_.plan().refusal.empty()) throw Failure(sandbox_.plan().refusal);
  if (const config::Secret* secret = sandbox_.unread_secret()) {
    const auto on_output = [this](const Captured& output) {
      attempt([&] { sandbox_.take_secret(output); });
      loop_.post(lifetime_, [this] { attempt([this] { prepare(); }); });
    };
    secret_command_.emplace(loop_, *secret->command(), config::Secret::kCommandLimit, on_output);
    return;
  }
  sandbox_.prepare_decryption();
  refuse_new_links(sandbox_.spec());
  make_folders(sandbox_.spec());
  search_.emplace(loop_, sandbox_.spec(),
                  [this](const auto& searched) { attempt([&] { take_search(searched); }); });
}

// A server's first snapshot is taken while its container starts, but a plain command must wait.
void Launch::take_search(const launcher::BackgroundSearch::Result& searched) {
  if (!searched.failure.empty()) throw Failure(searched.failure);
  Tracker* tracker = sandbox_.tracker();
  if (tracker != nullptr) tracker->begin_container(searched.spec);
  if (tracker == nullptr || !searched.spec.exec) return start_container(searched);
  tracker->when_idle([this, tracker, searched] {
    attempt([&] {
      if (!tracker->failure().empty())
        throw Failure("the command was not run, as --track could not take a snapshot first");
      tracker->open_call(Tracker::kPlainCommand);
      start_container(searched);
    });
  });
}

void Launch::start_container(const launcher::BackgroundSearch::Result& searched) {
  refuse_new_links(searched.spec);  // The search may have taken a while.
  // The watch begins before the mounts are chosen, so that no change falls between the two.
  const Callback on_activity = [this] {
    if (check_workspace()) loop_.post(lifetime_, events_.on_protection_lost);
  };
  watch_.emplace(loop_, searched.spec, on_activity);
  if (searched.patterns) pattern_watch_.emplace(loop_, searched.patterns, on_activity);
  Strings warnings = searched.warnings;
  launcher::check_other_spellings(searched.spec, warnings);
  spec_ = searched.spec;
  spec_.mounts = launcher::guarded_mounts(searched.spec, warnings);
  if (sandbox_.plan().policy.workspace.checks_new_files)
    spec_.reserved = launcher::reserved_paths(searched.spec);
  for (const std::string& warning : warnings) sandbox_.say(warning);
  remember_targets(sandbox_.spec(), spec_.mounts);
  publisher_.emplace(loop_, sandbox_.journal(), sandbox_.plan().published);
  if (spec_.server.remote)
    spec_.variables.push_back(login_.emplace(loop_, sandbox_).port_variable());
  container_ = sandbox_.backend().launch(
      loop_, spec_, sandbox_.masker(),
      {.on_started = [this](launcher::Started container) { on_started(std::move(container)); },
       .on_gate_sockets =
           [this](std::vector<Fd> sockets) {
             open_gate<proxy::PassedSockets>(loop_, std::move(sockets));
           },
       .on_gate_stream =
           [this](std::shared_ptr<SharedStream> stream) {
             open_gate<proxy::StreamedNetwork>(std::move(stream));
           },
       .on_stderr =
           [this](std::string_view text) {
             if (login_) login_->read(text);
           },
       .on_stalled = events_.on_stalled,
       .on_ended = [this](launcher::Ending ending) { end(std::move(ending)); }});
}

void Launch::on_started(launcher::Started container) {
  const std::string description = container.description.str();
  image_id_ = json::View(description)["image"].text();
  sandbox_.journal().launch(container.description);
  sandbox_.journal().flush();
  const bool has_init = !json::View(description)["transport"].equals("attach");
  if (!has_init && !sandbox_.permits().access().granted.empty())
    sandbox_.say("warning: the hosts that you allowed can't be reached without the init");
  if (!has_init && !sandbox_.spec().search.empty()) {
    sandbox_.say(
        "warning: without the init, the server can make a protected name that doesn't exist "
        "yet, such as .mcp.json. That is recorded, but not prevented");
  }
  started_.emplace(std::move(container));
  loop_.post(lifetime_, [this] {
    if (started_) events_.on_started(std::move(started_->input), std::move(started_->output));
  });
}

template <typename Network, typename... Parts>
void Launch::open_gate(Parts&&... parts) {
  if (!publisher_) return;  // The launch has ended.
  const Plan& plan = sandbox_.plan();
  try {
    network_ = std::make_unique<Network>(std::forward<Parts>(parts)..., spec_.gate_ports);
    gate_.emplace(
        loop_,
        proxy::Gate::Setup{sandbox_.permits(), plan.web_proxy, sandbox_.keyring(),
                           sandbox_.terminator(), sandbox_.masker(), sandbox_.journal(),
                           calls_.open, std::bind_front(&Launch::note_blocked, this), spec_.label},
        *network_);
    publisher_->start(*network_);
    if (login_) login_->start(*network_);
  } catch (const Failure& failure) {
    sandbox_.say(failure.what());
    terminate(kFailureStatus, failure.what());
  }
}

// The server's own settings often hold the URL that it was refused.
void Launch::note_blocked(policy::Blocked blocked) {
  for (const std::string& argument : spec_.args) blocked.find_port_in(argument);
  for (const launcher::Variable& variable : spec_.variables) blocked.find_port_in(variable.value);
  if (!calls_.note_blocked(blocked) || blocked.cause == policy::Blocked::Cause::none)
    blocked_between_requests_.note(std::move(blocked));
}

Instant Launch::last_network_use() const {
  if (gate_ && gate_->holds_connection()) return now();
  return publisher_ ? publisher_->last_visit() : Instant();
}

void Launch::reconsider_connections() {
  if (gate_) gate_->reconsider();
}

void Launch::close_gate() {
  sandbox_.permits().withdraw_questions();
  gate_.reset();
  publisher_.reset();
  login_.reset();
  network_.reset();
}

bool Launch::check_workspace() {
  if (!watch_) return false;
  auto changes = watch_->changes();
  if (pattern_watch_) std::ranges::move(pattern_watch_->changes(), std::back_inserter(changes));
  for (const auto& change : changes) {
    sandbox_.journal().workspace(change.path.string(), change.appeared ? "appeared" : "replaced");
    sandbox_.journal().flush();
    protection_lost_ = true;
    if (!change.suspect) continue;
    sandbox_.say(
        fmt::format("warning: {} is new since the launch, and the server may have written it; look "
                    "before you use it",
                    change.path.string()));
  }
  return protection_lost_ && started_;
}

void Launch::confirm_started() {
  if (container_) container_->confirm_started();
}

void Launch::terminate(int status, const std::string& why) {
  if (std::exchange(is_ending_, true)) return;
  if (!why_ended_) why_ended_ = with_progress(why);
  secret_command_.reset();
  search_.reset();
  if (!container_ || !container_->terminate()) end({status, "the server had not started"});
}

void Launch::abort(const std::string& problem) {
  container_.reset();
  close_gate();
  if (started_) sandbox_.journal().exit(spec_.container_name(), kFailureStatus, problem);
}

std::string Launch::with_progress(const std::string& why) const {
  if (!container_ || !container_->waits_for_image()) return why;
  return why + " while the server's image was being made. That goes on; try again in a few minutes";
}

std::string Launch::hint_for_exit(const std::string& reason) const {
  const Plan& plan = sandbox_.plan();
  if (spec_.lacks_project && blocked_between_requests_.empty())
    return "The client has named no project, which the server may need; -w DIR in place of "
           "--workspace-from-client gives it one.";
  return blocked_between_requests_.empty()
             ? policy::read_only_hint(reason, plan.policy.paths, "before that")
             : blocked_between_requests_.hint(plan.name, "before that");
}

void Launch::end(launcher::Ending ending) {
  is_ending_ = true;
  check_workspace();
  watch_.reset();
  pattern_watch_.reset();
  close_gate();
  const bool had_started = started_.has_value();
  started_.reset();
  if (why_ended_) ending.reason = had_started ? *why_ended_ + "; " + ending.reason : *why_ended_;
  if (had_started) sandbox_.journal().exit(spec_.container_name(), ending.status, ending.reason);
  if (const std::string hint = why_ended_ ? "" : hint_for_exit(ending.reason); !hint.empty())
    ending.reason += "\n" + sandbox_.masker().in_text(hint, Masker::Scope::distinctive);
  // A plain command that fails has said why itself.
  const bool failed = spec_.exec ? ending.status == kFailureStatus : ending.status != 0;
  if (!had_started || (failed && !why_ended_)) sandbox_.say(ending.reason);
  const Callback tell = [this, ending] {
    loop_.post(lifetime_, [on_ended = events_.on_ended, ending] { on_ended(ending); });
  };
  if (sandbox_.tracker() == nullptr) return tell();
  sandbox_.tracker()->end_container();
  sandbox_.tracker()->when_idle(tell);
}

}  // namespace box::sandbox
