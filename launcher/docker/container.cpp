#include "launcher/docker/container.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/linux.hpp"
#include "launcher/docker/diagnosis.hpp"
#include "launcher/docker/guardian.hpp"
#include "launcher/docker/run_command.hpp"
#include "launcher/docker/server_setup.hpp"

namespace box::launcher {
namespace {

// With a question to the engine after it, this keeps a client's wait under a minute.
constexpr Milliseconds kStartLimit{40'000};
constexpr Milliseconds kStartQueryLimit{12'000};
// A container that has just ended is not running either, and its CLI is about to say so.
constexpr Milliseconds kExitNoticeWait{2000};
constexpr Milliseconds kEventsLimit{3000};
constexpr const char* kStalled =
    "the engine did not start the container in 40 s. Restart the engine, or try again when it is "
    "less busy";

void warn_of_stream(const Spec& spec, const Placement& placement) {
  if (!placement.why_not_direct.empty()) {
    say(spec.label + "using the engine's slower stream, as " + placement.why_not_direct);
  }
  for (const Variable& variable : spec.variables) {
    if (!variable.secret) continue;
    say(spec.label +
        fmt::format("warning: on the engine's stream, '{} inspect' shows the secret {}",
                    placement.engine.podman ? "podman" : "docker", variable.name));
  }
}

// The folder above it stays private, so only the box's user gains by this.
void open_to_other_users(const Path& folder) {
  using std::filesystem::perms;
  std::filesystem::permissions(folder, perms(0755));
  std::filesystem::permissions(folder / Path(init::kProgram).filename(), perms(0555));
  std::filesystem::permissions(folder / Path(init::kSocket).filename(), perms(0666));
}

}  // namespace

DockerContainer::DockerContainer(Loop& loop, Engine engine, const Spec& spec, const Masker& masker,
                                 Events events)
    : loop_(loop),
      engine_(std::move(engine)),
      spec_(spec),
      masker_(masker),
      events_(std::move(events)),
      start_deadline_(loop, [this] { check_started(); }) {
  const auto on_failed = [this](const std::string& reason) { fail({kFailureStatus, reason}); };
  const auto on_image = [this](const Image& image) {
    image_ = image;
    launch_when_known();
  };
  image_finder_.emplace(loop, engine_, spec, on_image, on_failed);
  fact_finder_.emplace(
      loop, engine_, [this] { launch_when_known(); }, on_failed);
}

void DockerContainer::launch_when_known() {
  if (!image_ || !fact_finder_->facts()) return;
  facts_ = *fact_finder_->facts();
  std::shared_ptr<Started> started;
  try {
    started = std::make_shared<Started>(launch(Placement::choose(spec_, facts_, *image_)));
  } catch (const Error& error) {
    fact_finder_->forget();
    fail({error.status(), error.what()});
    return;
  }
  start_deadline_.start(kStartLimit);
  loop_.post(lifetime_, [this, started] { events_.on_started(std::move(*started)); });
}

Started DockerContainer::launch(const Placement& placement) {
  const std::string setup =
      placement.direct ? init_entries(spec_, placement) : variables_file(spec_, placement);
  Pipe input = make_pipe();
  Pipe output = make_pipe();
  Pipe errors = make_pipe();
  widen_pipe(input.write.get());
  widen_pipe(output.read.get());
  if (placement.direct) {
    const std::function on_sockets = [this](std::vector<Fd> passed) {
      const auto sockets = std::make_shared<std::vector<Fd>>(std::move(passed));
      loop_.post(lifetime_, [this, sockets] { events_.on_gate_sockets(std::move(*sockets)); });
    };
    start_guardian(placement,
                   {Child::kNothing, Child::kNothing, errors.write.get(), errors.write.get()});
    init_.emplace(
        loop_, placement.folder,
        InitLink::Streams{std::move(input.read), std::move(output.write), std::move(errors.write)},
        setup, on_sockets);
    if (placement.has_image_user) open_to_other_users(placement.folder);
  } else {
    warn_of_stream(spec_, placement);
    Pipe variables = make_pipe();
    start_guardian(placement, {input.read.get(), output.write.get(), errors.write.get(),
                               variables.read.get()});
    send_variables(std::move(variables.write), setup);
  }
  stderr_.emplace(loop_, std::move(errors.read), masker_, spec_.exec, spec_.label);
  write_all(lifeline_.get(), kGoAhead);
  return {placement.describe(engine_.program()), std::move(input.write), std::move(output.read)};
}

// The guardian comes before the folder, so that no kill can leave that behind.
void DockerContainer::start_guardian(const Placement& placement, std::vector<int> descriptors) {
  Pipe lifeline = make_pipe();
  descriptors.push_back(lifeline.read.get());
  Command command = run_command(engine_, spec_, placement);
  const Strings own = guardian_arguments(placement);
  command.words.insert(command.words.begin(), own.begin(), own.end());
  guardian_.emplace(
      loop_, command, descriptors, [this](int status) { on_guardian_exit(status); },
      Child::Session::own);
  lifeline_ = std::move(lifeline.write);
  if (placement.folder.empty()) return;
  folder_ = placement.folder;
  make_private_folder(placement.folder);
  if (std::ranges::count(placement.mounts, Mount::Role::hiding, &Mount::role) > 0) {
    replace_file(placement.folder / kHidingFile, "", 0);
    if (::mkdir((placement.folder / kHidingFolder).c_str(), 0) != 0)
      fail_with_errno("make a mask in " + placement.folder.string());
  }
  for (const auto& [name, text] : etc_files(spec_, placement))
    replace_file(placement.folder / name, text, 0444);
}

void DockerContainer::send_variables(Fd pipe, const std::string& text) {
  const Callback close_when_written = [this] {
    if (variables_->empty()) variables_.reset();
  };
  variables_.emplace(loop_, std::move(pipe), close_when_written);
  variables_->write(text);
  variables_->flush();
  close_when_written();
}

void DockerContainer::end(const Ending& ending) {
  loop_.post(lifetime_, [this, ending] { events_.on_ended(ending); });
}

void DockerContainer::fail(const Ending& ending) {
  guardian_.reset();
  terminate();
  end(ending);
}

bool DockerContainer::terminate() {
  start_deadline_.stop();
  init_.reset();
  lifeline_.close();
  image_finder_.reset();
  fact_finder_.reset();
  if (!guardian_) lifetime_ = {};
  return guardian_.has_value();
}

// The init calls in when it runs. On the engine's stream there is no such sign, so the engine is
// asked.
void DockerContainer::check_started() {
  if (has_spoken_ || (init_ && init_->is_connected())) return;
  if (init_ || is_not_running_) {
    stalled_ = true;
    loop_.post(lifetime_, [this] { events_.on_stalled(kStalled); });
    return;
  }
  const Strings words{"container", "inspect", "--format", "{{.State.Running}}",
                      spec_.container_name()};
  query_.emplace(loop_, engine_.command(words), kStartQueryLimit, [this](const Captured& answer) {
    is_not_running_ = trim(answer.out) != "true";
    if (is_not_running_ && lifeline_) start_deadline_.start(kExitNoticeWait);
  });
}

void DockerContainer::on_guardian_exit(int status) {
  const bool killed_by_us = !lifeline_ && status > kSignalStatusBase;
  const bool init_was_killed = init_ && init_->is_connected() && !init_->saw_server_killed();
  terminate();
  query_.reset();
  // A signal to our process group can kill the guardian before it has left that group.
  if (status > kSignalStatusBase) const FolderRemover remover{folder_};
  if (stalled_) {
    end({kFailureStatus, "its start was given up"});
  } else if (killed_by_us) {
    stderr_->last_words();
    end({status, fmt::format("it was ended by signal {}", status - kSignalStatusBase)});
  } else if (status == kSignalStatusBase + SIGKILL) {
    find_killer(status, init_was_killed);
  } else {
    end({status, explain_exit(spec_, facts_, status, stderr_->last_words())});
  }
}

// The container is gone by now, but the engine remembers its recent events.
void DockerContainer::find_killer(int status, bool init_was_killed) {
  // Docker would round a relative time down to the second, and so miss the last events.
  const std::string until = format_timestamp(wall_time());
  Strings words{"events", "--since", "1m", "--filter", "container=" + spec_.container_name()};
  append(words, facts_.podman ? Strings{"--stream=false", "--format", "{{.Status}}"}
                              : Strings{"--until", until, "--format", "{{.Action}}"});
  const auto on_events = [this, status, init_was_killed](const Captured& answer) {
    Killer killer = killer_in(answer.out);
    // Podman has no event for a forced removal. The memory cap takes the largest process, not the
    // init.
    if (killer == Killer::unknown && init_was_killed) killer = Killer::outside;
    end({status, explain_exit(spec_, facts_, status, stderr_->last_words(), killer)});
  };
  query_.emplace(loop_, engine_.command(words), kEventsLimit, on_events);
}

}  // namespace box::launcher
