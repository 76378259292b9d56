#include "launcher/image/install_container.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/text/excerpt.hpp"
#include "launcher/image/dockerfile_build.hpp"

namespace box::launcher {
namespace {

// The install runs the packages' own scripts. These limits leave room for a compiler.
constexpr int kInstallGibibytes = 4;
constexpr int kInstallProcesses = 2048;
constexpr int kInstallMinutes = 30;
constexpr int kTimeoutStatus = 124;  // What timeout(1) exits with.
constexpr int kTryAgainStatus = 75;  // This is EX_TEMPFAIL.
constexpr size_t kLongestWarning = 1024;

// Returns a shell script that writes the files and runs the install, followed by the source. It
// holds credentials, so it has no name on disk.
Fd install_input(const Install& install, const Path& scratch) {
  std::string script = "mkdir /host/recipe\n";
  for (const auto& [name, bytes] : install.files)
    script += fmt::format("printf %s {} >{}\n", shell_line({bytes}), shell_line({"/host/" + name}));
  // The shell reads no further than the line that it runs, so tar gets the rest of the input.
  if (!install.source.empty()) script += "mkdir /opt/server/app; tar -x -C /opt/server/app; ";
  script += fmt::format("exec timeout --kill-after=10 {}m bash /host/recipe/frame.sh </dev/null\n",
                        kInstallMinutes);
  Fd input = nameless_file(scratch);
  write_all(input.get(), script);
  std::ifstream source(install.source, std::ios::binary);
  for (std::array<char, 65536> chunk{}; source.read(chunk.data(), chunk.size()).gcount() > 0;)
    write_all(input.get(), {chunk.data(), static_cast<size_t>(source.gcount())});
  ::lseek(input.get(), 0, SEEK_SET);
  return input;
}

Strings install_limits(const EngineFacts& facts) {
  Strings words;
  if (facts.limits_memory) {
    append(words, {fmt::format("--memory={}g", kInstallGibibytes),
                   fmt::format("--memory-swap={}g", kInstallGibibytes)});
  }
  if (facts.limits_pids) words.push_back(fmt::format("--pids-limit={}", kInstallProcesses));
  if (!facts.limits_memory || !facts.limits_pids)
    say("warning: this engine can't limit the install's memory or processes");
  return words;
}

[[noreturn]] void fail_to_install(const std::string& server, const std::string& said) {
  constexpr std::string_view kMark = "\ninstall: ";
  const std::string lines = "\n" + said;
  const size_t mark = lines.rfind(kMark);
  if (mark != 0) say(std::string_view(lines).substr(1, mark));
  const std::string text = lower(said);
  throw Failure(fmt::format(
      "{} could not be installed: {}", server,
      contains(text, "certificate") || contains(text, "_cert")
          ? "the registry's certificate is not trusted. If TLS is inspected here, build with "
            "--ca-cert FILE"
          : last_lines(mark == std::string::npos ? said : lines.substr(mark + kMark.size()))));
}

// Returns the rest of each line that starts with these words.
Strings lines_after(const std::string& said, std::string_view start) {
  Strings found;
  for (const std::string& line : split(said, '\n')) {
    if (line.starts_with(start)) found.push_back(line.substr(start.size()));
  }
  return found;
}

}  // namespace

Install::Outcome Install::run(const ImageTask& task, const EngineFacts& facts) const {
  Strings words{"run", "--rm", "--interactive", "--init", "--user=65534:65534"};
  append(words, {"--cap-drop=ALL", "--security-opt=no-new-privileges", "--log-driver=none"});
  append(words, {"--tmpfs=/host:mode=1777,size=64m", "--entrypoint="});
  append(words, install_limits(facts));
  append(words, download_options(facts, task.options.network, "--env"));
  append(words, {image, "bash", "-es"});
  const Path errors = task.scratch / "errors";
  constexpr int kAnew = O_WRONLY | O_CREAT | O_TRUNC;
  const int status = run_to_end(task.engine.command(words),
                                {install_input(*this, task.scratch).get(),
                                 open_file(output, kAnew).get(), open_file(errors, kAnew).get()});
  if (status == kTimeoutStatus) {
    throw Failure(fmt::format(
        "the install of {} took over the limit of {} minutes; put it in an image of your own, "
        "and use docker://",
        task.server.typed, kInstallMinutes));
  }
  const std::string said = read_file(errors).value_or("");
  const Strings wanted = lines_after(said, "install: wants ");
  if (status == kTryAgainStatus && !wanted.empty()) return {.wanted = wanted.back()};
  if (status != 0) fail_to_install(task.server.typed, said);
  for (const std::string& warning : lines_after(said, "install: warning: "))
    say(fmt::format("warning: {}", head(warning, kLongestWarning)));
  const Strings versions = lines_after(said, "install: version ");
  const bool has_version = !versions.empty() && is_made_of(versions.back(), ".+!_-");
  return {.version = has_version ? versions.back().substr(0, 64) : ""};
}

}  // namespace box::launcher
