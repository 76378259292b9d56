#include "launcher/container.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/paths.hpp"
#include "launcher/diagnosis.hpp"
#include "launcher/guardian.hpp"

namespace box::launcher {

Placement place(const Spec& spec, const std::string& image) {
  return {.container = "mcp-box-" + spec.id, .image = image, .uid = ::getuid(), .gid = ::getgid()};
}

Container::Container(Loop& loop, Engine engine, const Spec& spec,
                     std::function<void(Started)> on_started, std::function<void(Ending)> on_ended)
    : loop_(loop),
      engine_(std::move(engine)),
      spec_(spec),
      on_started_(std::move(on_started)),
      on_ended_(std::move(on_ended)) {
  const auto on_found = [this](const Image& image) {
    try {
      launch(image);
    } catch (const Error& error) {
      on_ended_({error.status(), error.what()});
    }
  };
  finder_.emplace(loop, engine_, spec.server, on_found, [this](const std::string& reason) {
    on_ended_({kFailureStatus, reason});
  });
}

void Container::launch(const Image& image) {
  // By id, so that what runs is what was inspected and recorded.
  const Placement placement = place(spec_, image.id);
  const std::string variables_text = variables_file(spec_);
  Pipe input = make_pipe();
  Pipe output = make_pipe();
  Pipe errors = make_pipe();
  Pipe variables = make_pipe();
  Pipe lifeline = make_pipe();

  Command command = engine_.command(run_arguments(spec_, placement));
  command.words.insert(command.words.begin(),
                       {own_executable(), kGuardianCommand, placement.container});
  guardian_.emplace(
      loop_, command,
      std::vector{input.read.get(), output.write.get(), errors.write.get(), variables.read.get(),
                  lifeline.read.get()},
      [this](int status) { on_guardian_exit(status); }, Child::Session::own);
  lifeline_ = std::move(lifeline.write);
  stderr_.emplace(loop_, std::move(errors.read), spec_.exec);

  const Callback close_when_written = [this] {
    if (variables_->empty()) variables_.reset();
  };
  variables_.emplace(loop_, std::move(variables.write), close_when_written);
  variables_->write(variables_text);
  variables_->flush();
  close_when_written();

  on_started_({placement, "attach", std::move(input.write), std::move(output.read)});
}

bool Container::terminate() {
  lifeline_.close();
  finder_.reset();
  return guardian_.has_value();
}

void Container::on_guardian_exit(int status) {
  const std::string last_words = stderr_->last_words();
  const bool killed_by_us = !lifeline_ && status > kSignalStatusBase;
  on_ended_({status, killed_by_us
                         ? fmt::format("it was ended by signal {}", status - kSignalStatusBase)
                         : explain_exit(spec_, status, last_words)});
}

}  // namespace box::launcher
