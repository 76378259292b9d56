#pragma once

#include <string>
#include <vector>

#include "launcher/host/host_needs.hpp"
#include "launcher/spec.hpp"

namespace box::launcher {

// Says how a program of this machine is run in a box.
struct HostCommand {
  Path program;
  Strings args;  // Each one that names the server's code is now an absolute path with no link.
  bool finds_code_by_working_folder = false;
  HostNeeds needs;
};

// Finds the program, and the code that `args` and the spec's variables name. It runs nothing but a
// version manager's `which`. Throws a UsageError.
HostCommand find_host_command(const std::string& command, const Strings& args, const Spec& spec,
                              const HostSearch& search);

// Returns a name for the server that tells it from others with the same interpreter.
std::string name_of_host_server(const std::string& command, const Strings& args);

// Returns true if the word is the name or path of a program that every host:// server has.
bool is_system_program(const std::string& word);

}  // namespace box::launcher
