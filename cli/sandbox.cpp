#include "cli/sandbox.hpp"

#include <fmt/format.h>

#include "audit/store.hpp"
#include "base/console.hpp"
#include "base/error.hpp"
#include "base/paths.hpp"

namespace box::cli {
namespace {

// Made by us, since the engine would make a missing folder root's.
void make_folders(const launcher::Spec& spec) {
  for (const launcher::Mount& mount : spec.mounts) {
    if (mount.role == launcher::Mount::Role::data) make_private_folder(mount.source);
    if (mount.role != launcher::Mount::Role::workspace) continue;
    std::error_code error;
    std::filesystem::create_directories(mount.source, error);
    if (error) {
      throw UsageError(
          fmt::format("--workspace: can't make {}: {}", mount.source.string(), error.message()));
    }
  }
}

Masker read_secrets(Plan& plan) {
  Masker masker;
  for (const config::Secret& secret : plan.secrets) {
    plan.spec.variables.push_back({secret.name(), secret.read(), true});
    masker.add(secret.name(), plan.spec.variables.back().value);
  }
  return masker;
}

}  // namespace

Sandbox::Sandbox(Loop& loop, Plan plan)
    : loop_(loop),
      plan_(std::move(plan)),
      masker_(read_secrets(plan_)),
      writer_(loop, audit::Store(state_folder()).path_of(plan_.spec.id), plan_.spec.id),
      journal_(writer_, masker_) {
  journal_.start(plan_.describe());
  if (const auto failure = journal_.flush()) throw Failure(*failure);
  for (const std::string& warning : plan_.warnings) say(warning);
}

void Sandbox::launch(OnStarted on_started, OnEnded on_ended, proxy::Gate::OpenCalls open_calls) {
  on_ended_ = std::move(on_ended);
  const auto started = [this, tell = std::move(on_started)](launcher::Started container) {
    launched_ = true;
    journal_.launch(container.description);
    journal_.flush();
    tell(std::move(container.input), std::move(container.output));
  };
  const auto open_gate = [this, calls = std::move(open_calls)](std::vector<Fd> sockets) {
    try {
      gate_.emplace(
          loop_,
          proxy::Gate::Setup{plan_.policy.network, plan_.web_proxy, masker_, journal_, calls},
          std::move(sockets));
    } catch (const Failure& failure) {
      say(failure.what());
      terminate(kFailureStatus, failure.what());
    }
  };
  try {
    make_folders(plan_.spec);
    container_.emplace(loop_, launcher::Engine::find(plan_.engine), plan_.spec, masker_, started,
                       open_gate, [this](launcher::Ending ending) { end(std::move(ending)); });
  } catch (const Error& error) {
    end_soon({error.status(), error.what()});
  }
}

void Sandbox::terminate(int status, const std::string& why) {
  if (!container_ || !on_ended_ || !why_terminated_.empty()) return;
  why_terminated_ = with_progress(why);
  if (!container_->terminate()) end_soon({status, "the server had not started"});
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
  gate_.reset();
  const bool launched = std::exchange(launched_, false);
  if (!why_terminated_.empty()) {
    ending.reason = launched ? why_terminated_ + "; " + ending.reason : why_terminated_;
  }
  if (launched) journal_.exit(plan_.spec.container_name(), ending.status, ending.reason);
  // A command that fails has said why itself.
  const bool surprising = plan_.spec.exec ? ending.status == kFailureStatus : ending.status != 0;
  if (!launched || (surprising && why_terminated_.empty())) say(ending.reason);
  std::exchange(on_ended_, nullptr)(ending);
}

void Sandbox::stop(const launcher::Ending& ending) {
  journal_.stop(ending.status, ending.reason, writer_.dropped());
  if (const auto failure = journal_.flush()) say(*failure);
}

}  // namespace box::cli
