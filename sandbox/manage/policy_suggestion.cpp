#include "sandbox/manage/policy_suggestion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/json/string.hpp"
#include "base/text/masker.hpp"
#include "base/text/units.hpp"
#include "sandbox/manage/grants.hpp"

namespace box::sandbox {
namespace {

constexpr size_t kMaxNamedRuns = 5;
constexpr size_t kMaxPaths = 30;
constexpr size_t kMaxSegments = 8;

std::string some_ids(Strings ids) {
  if (ids.size() <= kMaxNamedRuns) return join(ids, ", ");
  const size_t more = ids.size() - kMaxNamedRuns;
  ids.resize(kMaxNamedRuns);
  return fmt::format("{} and {} more", join(ids, ", "), more);
}

// The log masks a secret that is part of a tool's name, so that part may be anything.
std::string pattern_for_logged(std::string_view tool) {
  const size_t mask = tool.find(kMaskPrefix);
  if (mask == std::string_view::npos) return policy::Glob::literal(tool);
  return policy::Glob::literal(tool.substr(0, mask)) + "*" +
         pattern_for_logged(cut(tool.substr(mask), ']').second);
}

bool is_identifier(std::string_view segment) {
  const std::string digits = replace_all(lower(segment), "-", "");
  // A ticket's id has a project's name before its number.
  return parse_count(segment.substr(segment.rfind('-') + 1)) ||
         (digits.size() >= 16 && is_hex(digits));
}

// The next run will ask for other numbered things, and a part that the log has masked may be
// anything. A log that keeps no arguments has no paths.
std::string pattern_for_path(const std::string& path) {
  if (!path.starts_with('/')) return "/**";
  Strings segments = split(path + "/", '/');
  for (std::string& segment : segments) {
    if (is_identifier(segment) || segment.find_first_of("*[]{}") != std::string::npos)
      segment = "*";
  }
  return join(segments, "/");
}

// A long list is of no use to its reader, so this keeps as many leading segments as fit.
std::set<std::string> shortened(const std::set<std::string>& patterns) {
  std::set<std::string> kept = patterns;
  for (size_t depth = kMaxSegments; kept.size() > kMaxPaths; --depth) {
    kept.clear();
    for (const std::string& pattern : patterns) {
      Strings segments = split(pattern, '/');
      const bool is_longer = segments.size() > depth + 1;
      segments.resize(std::min(segments.size(), depth + 1));
      kept.insert(is_longer || depth == 0 ? join(segments, "/") + "/**" : pattern);
    }
  }
  return kept;
}

// A client chose these words, so they are quoted as JSON, which is YAML too.
std::string yaml_list(std::string_view key, const std::set<std::string>& values) {
  std::string text = fmt::format("  {}:{}\n", key, values.empty() ? " []" : "");
  for (const std::string& value : values) text += "    - " + json::quote(value) + "\n";
  return text;
}

}  // namespace

void PolicySuggestion::add(const RecordedRun& run) {
  const json::View start(run.start);
  ids_.push_back(json::quote(start["sandbox"].text()));
  used_bridge_network_ = used_bridge_network_ || start["network"].equals("bridge");
  const policy::Grants grants = grants_in_force(start);
  for (const RecordedRun::Attempt& attempt : run.attempts) {
    if (!attempt.allowed) continue;
    if (attempt.method == policy::kCallTool) tools_.insert(pattern_for_logged(attempt.target));
    if (attempt.host.empty() || any_covers(grants.never, attempt.host, attempt.port)) continue;
    if (attempt.is_http()) {
      // A rule with no port also covers the other of the web's two.
      const uint16_t port = policy::is_web_port(attempt.port) ? 0 : attempt.port;
      requests_[{policy::with_port(attempt.host, port), attempt.method}].insert(
          pattern_for_path(attempt.target));
      continue;
    }
    const bool was_added = add_host({attempt.host, attempt.port}, start);
    const auto address = policy::Address::parse(attempt.address);
    needs_private_ = needs_private_ || (!was_added && address &&
                                        policy::scope_of(*address) == policy::Scope::local_network);
  }
  for (const policy::HostRule& rule : grants.allow) add_host(rule, start);
}

// Returns true if the host's address is given, by the host itself or by the run's policy.
bool PolicySuggestion::add_host(const policy::HostRule& rule, json::View start) {
  hosts_.insert(rule.str());
  bool is_given = policy::is_literal(rule.host);
  for (const std::string& entry : start["policy"]["network"]["add_host"].texts()) {
    if (!rule.covers(cut(entry, ':').first)) continue;
    added_hosts_.insert(entry);
    is_given = true;
  }
  return is_given;
}

std::string PolicySuggestion::http_rules() const {
  std::string text = requests_.empty() ? "" : "  http:\n";
  for (const auto& [kind, patterns] : requests_) {
    text += fmt::format("    - host: {}\n      methods: [{}]\n      paths:\n",
                        json::quote(kind.first), json::quote(kind.second));
    for (const std::string& pattern : shortened(patterns))
      text += "        - " + json::quote(pattern) + "\n";
  }
  return text;
}

std::string PolicySuggestion::text() const {
  std::string text = fmt::format("# The tools and hosts used by {}.\ntools:\n{}network:\n",
                                 some_ids(ids_), yaml_list("allow", tools_));
  if (used_bridge_network_)
    return text +
           "  # The bridge keeps no record of hosts. Run with -n public to learn them.\n  mode: "
           "bridge\n";
  if (hosts_.empty()) return text + "  mode: none\n";
  text += "  mode: allowlist\n" + yaml_list("allow", hosts_);
  if (!added_hosts_.empty()) text += yaml_list("add_host", added_hosts_);
  if (needs_private_) text += "  allow_private: true\n";
  return text + http_rules();
}

}  // namespace box::sandbox
