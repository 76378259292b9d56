#include "sandbox/manage/boundary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text/text.hpp"
#include "base/text/units.hpp"

namespace box::sandbox {
namespace {

constexpr std::string_view kEngineFix =
    "the engine did not do as it was asked; upgrade it, and look for a wrapper or plugin that "
    "changes 'mcp-box run shell --dry-run'";

}  // namespace

std::vector<Check> check_boundary(std::string_view report, const Boundary& wanted) {
  const auto all = [&](std::string_view name) {
    Strings values;
    for (const std::string& line : split(report, '\n')) {
      if (cut(line, '=').first == name) values.emplace_back(cut(line, '=').second);
    }
    return values;
  };
  const auto one = [&](std::string_view name) {
    return all(name).empty() ? "not known" : all(name)[0];
  };
  std::vector<Check> checks;
  const auto add = [&](const char* name, bool passed, const std::string& good,
                       const std::string& bad, std::string_view fix = kEngineFix) {
    checks.push_back({name, passed, passed ? good : fmt::format("{}: {}", bad, fix)});
  };
  add("root", one("root") == "read-only", "not writable", "a new file in it: " + one("root"));
  const Strings sets = all("capabilities");
  const auto is_empty = [](const std::string& set) {
    return set.find_first_not_of('0') == std::string::npos;
  };
  add("capabilities", !sets.empty() && std::all_of(sets.begin(), sets.end(), is_empty), "none",
      "its sets are " + join(sets, " "));
  add("privileges", one("no_new_privs") == "1", "no new ones can be gained",
      "new ones can be gained");
  Strings routes = all("route");
  const bool has_table = has(routes, "Iface");
  std::erase_if(routes, [](const std::string& name) { return name == "Iface" || name == "lo"; });
  add("network", has_table && routes.empty(), "loopback only",
      has_table ? "it has a way out by " + join(routes, " ") : "its routes can't be read");
  checks.push_back({"attempts", true,
                    one("watched") == "yes"
                        ? "each blocked name, port and address is seen"
                        : "a blocked IP address, and a port that no rule names, can't be seen or "
                          "asked about. That "
                          "takes the init, seccomp notifications, inet_diag, and "
                          "kernel.yama.ptrace_scope below 2",
                    one("watched") != "yes"});
  add("user", one("uid") == std::to_string(wanted.uid), "uid " + one("uid"),
      fmt::format("uid {}, not {}", one("uid"), wanted.uid));
  constexpr std::string_view kLimitFix =
      "give the engine that cgroup controller (for a rootless one, cgroup v2 with delegation), or "
      "run with --memory none --pids none";
  add("memory limit", parse_count(one("memory")) == wanted.memory, format_size(wanted.memory),
      "it is " + one("memory"), kLimitFix);
  add("process limit", parse_count(one("pids")) == wanted.pids, one("pids"), "it is " + one("pids"),
      kLimitFix);
  return checks;
}

}  // namespace box::sandbox
