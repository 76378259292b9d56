#include "cli/pager.hpp"

#include <unistd.h>

#include <cstdlib>

#include "base/os/paths.hpp"
#include "base/os/programs.hpp"

namespace box::cli {

Pager::Pager() {
  if (::isatty(STDOUT_FILENO) == 0 || environment("TERM") == "dumb") return;
  const char* named = std::getenv("PAGER");
  const std::string command = named != nullptr ? named : find_program("less") ? "less" : "";
  if (command.empty() || command == "cat") return;
  // Leave at once if it all fits, show colours, and keep the text on the screen.
  ::setenv("LESS", "FRX", 0);
  pipe_ = ::popen(command.c_str(), "w");
  if (pipe_ != nullptr) ::dup2(::fileno(pipe_), STDOUT_FILENO);
}

Pager::~Pager() {
  if (pipe_ == nullptr) return;
  ::close(STDOUT_FILENO);
  ::pclose(pipe_);
}

}  // namespace box::cli
