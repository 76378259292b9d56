// A stranger's file, read as a policy, as a project and as settings. Each reader takes it or throws
// a UsageError, at a cost in proportion to its size.

#include <algorithm>
#include <cstddef>
#include <ctime>
#include <string>

#include "config/project.hpp"
#include "config/run_options.hpp"
#include "config/settings.hpp"
#include "policy/stack.hpp"
#include "tests/fuzz/support.hpp"

// The sanitizers' runtime defines these. GCC, which also compiles this file, has no header for
// them.
extern "C" {
size_t __sanitizer_get_current_allocated_bytes();
int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void*, size_t),
                                              void (*on_free)(const volatile void*));
}

namespace box::fuzz {
namespace {

// A pattern of a few bytes becomes a compiled expression of a few kilobytes.
constexpr size_t kBaseMemory = size_t{4} << 20;
constexpr size_t kMemoryPerByte = 2048;
// These are processor time, so a busy machine fails nothing.
constexpr double kBaseSeconds = 1;
constexpr double kSecondsPerByte = 0.0005;
// Aliases may repeat a file up to a stated limit, which costs about this many times as much.
constexpr size_t kAliasGrowth = 25;
// A regular expression's size says little about its cost, so those have a fixed limit instead.
constexpr size_t kExpressionMemory = size_t{128} << 20;
constexpr double kExpressionSeconds = 10;

size_t peak_memory = 0;

void note_allocation(const volatile void* /*block*/, size_t /*size*/) {
  peak_memory = std::max(peak_memory, __sanitizer_get_current_allocated_bytes());
}

template <typename Action>
void attempt(const Action& action) {
  try {
    action();
  } catch (const UsageError& error) {
    require(*error.what() != '\0', "a refusal says why");
  }
}

// Every name leads to this one text, so no file is opened.
policy::Stack stack_over(std::string_view input) {
  return policy::Stack([input](const std::string& /*name*/, const Path& /*folder*/) {
    return policy::Source{"policy", std::string(input)};
  });
}

void check_description(const policy::Stack& stack) {
  require(json::parse(stack.policy().describe().str()).is_object(),
          "a policy is described in JSON");
}

void read_as_policy(std::string_view input) {
  policy::Stack stack = stack_over(input);
  stack.apply("policy");
  check_description(stack);
}

void read_server(const config::Project& project, const std::string& name) {
  const config::ProjectServer server = project.server(name, config::Project::Variables::unread);
  policy::Stack stack = stack_over("{}");
  for (const yaml::Node& node : server.policies) {
    if (node.is_map()) stack.apply(node, node.place(), {});
  }
  check_description(stack);
  policy::ToolAccess().deny(policy::split_patterns(server.options.all(config::kRun.deny_tool)));
  for (const std::string& host : server.options.all(config::kRun.allow_host))
    policy::HostRule::parse(host, "allow-host");
}

// Returns the number of servers, each of which reads the defaults anew.
size_t read_as_project(std::string_view input) {
  const config::Project project(input, "/project/mcp-box.yaml");
  const Strings names = project.names();
  for (const std::string& name : names) attempt([&] { read_server(project, name); });
  return names.size();
}

bool may_have_alias(std::string_view input) {
  return contains(input, "&") && contains(input, "*");
}

}  // namespace

void run(std::string_view input) {
  static const int hooked =
      __sanitizer_install_malloc_and_free_hooks(note_allocation, [](const volatile void*) {});
  require(hooked != 0, "memory can be watched");
  const size_t memory_before = peak_memory = __sanitizer_get_current_allocated_bytes();
  const std::clock_t started = std::clock();

  size_t servers = 1;
  attempt([&] { read_as_policy(input); });
  attempt([&] { servers = read_as_project(input); });
  attempt([&] { config::Settings::parse(input, "/settings/config.yaml"); });

  const size_t size = input.size() * (may_have_alias(input) ? kAliasGrowth : 1);
  const double seconds = static_cast<double>(std::clock() - started) / CLOCKS_PER_SEC;
  const bool has_expression = contains(input, "matches");
  require(peak_memory - memory_before <=
              (has_expression ? kExpressionMemory : kBaseMemory) + kMemoryPerByte * size,
          "memory is in proportion to the file");
  require(seconds / static_cast<double>(servers) <=
              (has_expression ? kExpressionSeconds : kBaseSeconds) +
                  kSecondsPerByte * static_cast<double>(size),
          "time is in proportion to the file");
}

}  // namespace box::fuzz
