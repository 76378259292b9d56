#include "policy/policy.hpp"

#include <fmt/format.h>

#include <array>

#include "base/error.hpp"
#include "base/text/units.hpp"

namespace box::policy {
namespace {

constexpr uint64_t kSmallestMemory = uint64_t{6} << 20;  // Docker's own floor.

template <typename Number>
std::string number_or_null(const std::optional<Number>& number) {
  return number ? fmt::to_string(*number) : "null";
}

}  // namespace

void Limits::set(std::string_view key, std::string_view value, std::string_view what) {
  const auto checked = [&](auto number, auto smallest, std::string_view wanted) {
    if (value != "none" && (!number || *number < smallest)) {
      throw UsageError(
          fmt::format("{}: '{}' is not {}; 'none' lifts the limit", what, value, wanted));
    }
    return number;
  };
  if (key == "memory") {
    memory =
        checked(parse_size(value), kSmallestMemory, "a size of 6m or more, such as 512m or 4g");
  } else if (key == "call_timeout") {
    call_timeout =
        checked(parse_duration(value), Milliseconds(1), "a duration, such as 30s or 10m");
  } else if (key == "cpus") {
    cpus = checked(parse_decimal(value), 0.01, "a number of cores, such as 0.5 or 2");
  } else {
    pids = checked(parse_count(value), uint64_t{2}, "a number of processes, from 2 up");
  }
}

json::Object Limits::describe() const {
  return json::Object()
      .raw("memory", number_or_null(memory))
      .raw("cpus", number_or_null(cpus))
      .raw("pids", number_or_null(pids))
      .raw("call_timeout", call_timeout ? fmt::format("\"{}ms\"", call_timeout->count()) : "null");
}

json::Object Policy::describe() const {
  Strings described;
  for (const Rule& rule : rules) described.push_back(rule.describe().str());
  json::Object files;
  files.text("mode", workspace.read_only ? "ro" : "rw")
      .text("git", workspace.git_read_only ? "ro" : "rw");
  if (!workspace.checks_new_files) files.flag("check_new_files", false);
  return json::Object()
      .object("tools", tools.describe())
      .raw("rules", json::array(described))
      .object("workspace", files.texts("hide", workspace.hide).texts("protect", workspace.protect))
      .text("pin", std::array{"off", "warn", "block"}.at(static_cast<size_t>(pin)))
      .object("network", network.describe())
      .object("limits", limits.describe());
}

}  // namespace box::policy
