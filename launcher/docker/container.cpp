#include "launcher/docker/container.hpp"

#include <fmt/format.h>

#include <csignal>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/system.hpp"
#include "base/text/excerpt.hpp"
#include "launcher/docker/container_folder.hpp"
#include "launcher/docker/diagnosis.hpp"
#include "launcher/docker/direct_link.hpp"
#include "launcher/docker/guardian.hpp"
#include "launcher/docker/run_command.hpp"
#include "launcher/docker/server_setup.hpp"
#include "launcher/docker/shared_link.hpp"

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

// Docker warns of the name server that we choose on purpose.
constexpr std::string_view kDnsWarning = "WARNING: Localhost DNS";

void warn_of_missing_init(const Spec& spec, const Placement& placement) {
  if (!placement.reason.empty())
    say(spec.label + "warning: the server runs without the init, as " + placement.reason);
  for (const Variable& variable : spec.variables) {
    if (!variable.secret) continue;
    say(spec.label + fmt::format("warning: without the init, '{} inspect' shows the secret {}",
                                 placement.engine.podman ? "podman" : "docker", variable.name));
  }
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
  Pipe input = make_pipe();
  Pipe output = make_pipe();
  Pipe errors = make_pipe();
  widen_pipe(input.write.get());
  widen_pipe(output.read.get());
  InitLink::Streams streams{std::move(input.read), std::move(output.write),
                            std::move(errors.write)};
  if (placement.transport == Transport::direct) {
    start_direct(placement, std::move(streams));
  } else if (placement.transport == Transport::shared) {
    start_shared(placement, std::move(streams));
  } else {
    start_attached(placement, streams);
  }
  stderr_.emplace(loop_, std::move(errors.read), masker_, spec_.exec, spec_.label);
  stderr_->set_listener(events_.on_stderr);
  write_all(lifeline_.get(), kGoAhead);
  return {placement.describe(engine_.program()), std::move(input.write), std::move(output.read)};
}

void DockerContainer::start_direct(const Placement& placement, InitLink::Streams streams) {
  std::string entries = init_entries(spec_, placement);
  const int errors = streams[2].get();
  start_guardian(placement, {Child::kNothing, Child::kNothing, errors, errors});
  const auto on_sockets = [this](std::vector<Fd> passed) {
    const auto sockets = std::make_shared<std::vector<Fd>>(std::move(passed));
    loop_.post(lifetime_, [this, sockets] { events_.on_gate_sockets(std::move(*sockets)); });
  };
  init_ = std::make_unique<DirectLink>(loop_, placement.folder, std::move(streams),
                                       std::move(entries), on_sockets);
  if (placement.has_image_user) open_to_other_users(placement.folder);
}

void DockerContainer::start_shared(const Placement& placement, InitLink::Streams streams) {
  const std::string entries = init_entries(spec_, placement);
  Pipe to_cli = make_pipe();
  Pipe from_cli = make_pipe();
  Pipe errors = make_pipe();
  widen_pipe(to_cli.write.get());
  widen_pipe(from_cli.read.get());
  start_guardian(placement,
                 {to_cli.read.get(), from_cli.write.get(), errors.write.get(), errors.write.get()});
  engine_stderr_.emplace(loop_, std::move(errors.read), masker_, false, spec_.label, kDnsWarning);
  const auto on_problem = [this](std::string_view rule) {
    broken_rule_ = rule;
    lifeline_.close();
  };
  auto link = std::make_unique<SharedLink>(loop_, std::move(from_cli.read), std::move(to_cli.write),
                                           std::move(streams), entries, on_problem);
  loop_.post(lifetime_, [this, shared = link.get()] { events_.on_gate_stream(shared->stream()); });
  init_ = std::move(link);
}

void DockerContainer::start_attached(const Placement& placement, const InitLink::Streams& streams) {
  const std::string text = variables_file(spec_, placement);
  warn_of_missing_init(spec_, placement);
  Pipe variables = make_pipe();
  start_guardian(placement,
                 {streams[0].get(), streams[1].get(), streams[2].get(), variables.read.get()});
  send_variables(std::move(variables.write), text);
}

// The guardian comes before the folder, so that no kill can leave that behind.
void DockerContainer::start_guardian(const Placement& placement, std::vector<int> descriptors) {
  Pipe lifeline = make_pipe();
  descriptors.push_back(lifeline.read.get());
  Command command = run_command(engine_, spec_, placement);
  const Strings own = guardian_arguments(Preparation::of(engine_, spec_, placement));
  command.words.insert(command.words.begin(), own.begin(), own.end());
  guardian_.emplace(
      loop_, command, descriptors, [this](int status) { on_guardian_exit(status); },
      Child::Session::own);
  lifeline_ = std::move(lifeline.write);
  folder_ = placement.folder;
  fill_container_folder(spec_, placement);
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
  if (init_) init_->end_server();
  lifeline_.close();
  image_finder_.reset();
  fact_finder_.reset();
  if (!guardian_) lifetime_ = {};
  return guardian_.has_value();
}

// The init calls in when it runs. Without it there is no such sign, so the engine is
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

std::string DockerContainer::last_words() {
  const std::string servers = stderr_->last_words();
  return engine_stderr_ ? servers + engine_stderr_->last_words() : servers;
}

void DockerContainer::on_guardian_exit(int status) {
  const bool killed_by_us = !lifeline_ && status > kSignalStatusBase;
  const bool init_was_killed = init_ && !init_->finish() && init_->is_connected();
  // When Docker's CLI loses its connection, it may exit with a status that a server could have.
  const bool lost_engine = status < kFailureStatus && init_ && init_->was_cut_short();
  terminate();
  query_.reset();
  // A signal to our process group can kill the guardian before it has left that group.
  if (status > kSignalStatusBase) const FolderRemover remover{folder_};
  if (stalled_) {
    end({kFailureStatus, "its start was given up"});
  } else if (!broken_rule_.empty()) {
    end({kFailureStatus,
         fmt::format("the container was ended, as its stream brought {}. If the "
                     "engine's program is a wrapper, that must print nothing on stdout",
                     broken_rule_)});
  } else if (lost_engine) {
    end({kFailureStatus,
         "the connection to the engine was lost. It said: " + last_lines(last_words())});
  } else if (killed_by_us) {
    last_words();
    end({status, fmt::format("it was ended by signal {}", status - kSignalStatusBase)});
  } else if (status == kSignalStatusBase + SIGKILL) {
    find_killer(status, init_was_killed);
  } else {
    end({status, explain_exit(spec_, facts_, status, last_words())});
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
    end({status, explain_exit(spec_, facts_, status, last_words(), killer)});
  };
  query_.emplace(loop_, engine_.command(words), kEventsLimit, on_events);
}

}  // namespace box::launcher
