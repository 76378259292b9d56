#include "launcher/docker/guardian.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <optional>

#include "base/error.hpp"
#include "base/loop/child.hpp"
#include "base/os/files.hpp"
#include "base/os/system.hpp"
#include "launcher/docker/engine.hpp"
#include "launcher/docker/run_command.hpp"

namespace box::launcher {
namespace {

// Time for the server to end on SIGTERM.
constexpr Milliseconds kGrace{2000};
constexpr Milliseconds kRetry{100};
// Killing the CLI sooner could leave a container that a slow engine is still creating.
constexpr Milliseconds kCliPatience{20'000};

class Guardian {
 public:
  Guardian(Loop& loop, std::string container, bool has_init, const Strings& cli)
      : loop_(loop),
        container_(std::move(container)),
        program_(cli[0]),
        signalled_(has_init),
        lifeline_(loop, Fd(kLifelineFd), [this](std::string_view) { begin_ending(); }),
        on_sigterm_(loop, SIGTERM, [this] { begin_ending(); }),
        retry_(loop, [this] { next_step(); }),
        give_up_(loop, [this] { cli_.signal(SIGKILL); }),
        cli_(
            loop, {cli},
            {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, has_init ? Child::kNothing : kVariablesFd},
            [this](int status) { on_cli_exit(status); }) {
    // Only the CLI may hold the pipes, or their ends would never be seen.
    const Fd nothing = open_file("/dev/null", O_RDWR);
    for (int fd = 0; fd <= kVariablesFd; ++fd) ::dup2(nothing.get(), fd);
  }

  int status() const { return cli_status_.value_or(kFailureStatus); }

 private:
  void begin_ending() {
    if (grace_end_ || cli_status_) return;
    grace_end_ = now() + kGrace;
    give_up_.start(kCliPatience);
    next_step();
  }

  void on_cli_exit(int status) {
    cli_status_ = status;
    if (!step_) next_step();
  }

  // Each step is repeated, since the container may not exist yet.
  void next_step() {
    retry_.stop();
    const bool last = cli_status_.has_value();
    const bool removing = last || now() >= grace_end_;
    if (!removing && signalled_) {
      retry_.start(kRetry);
      return;
    }
    const Strings words = removing ? Strings{program_, "rm", "--force", "--volumes", container_}
                                   : Strings{program_, "kill", "--signal", "TERM", container_};
    step_.emplace(loop_, Command{words}, kQueryLimit, [this, last](const Captured& answer) {
      signalled_ = answer.status == 0;
      step_.reset();
      if (last) {
        loop_.stop();
      } else {
        retry_.start(cli_status_ ? Milliseconds(0) : kRetry);
      }
    });
  }

  Loop& loop_;
  std::string container_;
  std::string program_;
  bool signalled_;  // An init sends SIGTERM by itself.
  std::optional<Instant> grace_end_;
  std::optional<int> cli_status_;
  ChunkReader lifeline_;
  SignalWatch on_sigterm_;
  Timer retry_;
  Timer give_up_;
  Child cli_;
  std::optional<Capture> step_;
};

bool lifeline_is_closed() {
  pollfd state{.fd = kLifelineFd, .events = POLLIN};
  return ::poll(&state, 1, 0) > 0;
}

}  // namespace

Strings guardian_arguments(const Preparation& needs) {
  Strings words{running_executable(), kGuardianCommand};
  append(words, needs.to_arguments());
  return words;
}

int run_guardian(const Strings& arguments) {
  const bool ours = arguments.size() > Preparation::kArguments &&
                    (arguments[1].empty() || Path(arguments[1]).filename() == arguments[0]);
  if (!ours || ::fcntl(kLifelineFd, F_SETFD, FD_CLOEXEC) != 0) {
    throw UsageError("this command is for mcp-box's own use");
  }
  const Preparation needs = Preparation::from_arguments(arguments);
  const FolderRemover remover{needs.folder};
  char go_ahead = 0;
  if (::read(kLifelineFd, &go_ahead, 1) != 1) return kFailureStatus;
  Strings cli(arguments.begin() + Preparation::kArguments, arguments.end());
  const std::string uid = needs.carry_out(Engine(cli[0]));
  // The words after the image are the server's.
  for (auto word = cli.begin(); word != cli.end() && *word != needs.image; ++word) {
    if (word->ends_with(kImageUserOption))
      *word = replace_all(*word, kImageUserOption, ",uid=" + uid);
  }
  if (lifeline_is_closed()) return kSignalStatusBase + SIGTERM;
  // When the memory cap kills, Podman leaves a file "oom" in its working folder, the user's
  // project.
  if (needs.is_podman && !needs.folder.empty() && ::chdir(needs.folder.c_str()) != 0)
    fail_with_errno("enter " + needs.folder.string());
  Loop loop;
  const Guardian guardian(loop, needs.container, needs.has_init, cli);
  loop.run();
  return guardian.status();
}

}  // namespace box::launcher
