#include "policy/http_rules.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>

#include "policy/glob.hpp"
#include "policy/http_path.hpp"
#include "policy/lists.hpp"

namespace box::policy {
namespace {

HostRule http_host_in(const yaml::Node& rule) {
  const yaml::Node& node = rule["host"];
  if (!node) rule.fail("this rule needs a host, as in {host: api.example.com, methods: [GET]}");
  const std::string& typed = node.text();
  const size_t path = typed.find('/', contains(typed, "://") ? typed.find("://") + 3 : 0);
  if (path != std::string::npos && path + 1 < typed.size())
    node.fail("this host has a path; put that under 'paths'");
  HostRule host = HostRule::parse(typed, node.place());
  if (host.host == "*") node.fail("a rule can't be for every host; name one, or *.DOMAIN");
  return host;
}

// An empty list could mean all or none, so it is refused.
Strings filled_list_in(const yaml::Node& node) {
  Strings texts = node.present() ? list_in(node) : Strings();
  if (node.present() && texts.empty())
    node.fail(fmt::format("this list is empty; to allow all {0}, leave '{0}' out", node.key()));
  return texts;
}

Strings methods_in(const yaml::Node& node) {
  Strings methods;
  for (std::string method : split_at_commas(join(filled_list_in(node), ","))) {
    if (!node.present() || method == "*") return {};
    if (method.empty() || !is_made_of(method, "-_"))
      node.fail(fmt::format("'{}' is not a method; write a list such as [GET, HEAD]", method));
    for (char& c : method) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    methods.push_back(method);
  }
  return methods;
}

std::string normal_pattern(const std::string& typed) {
  if (!typed.starts_with('/'))
    throw UsageError(
        fmt::format("the path '{}' must begin with a slash, as /repos/** does", typed));
  if (typed.find_first_of("?#") != std::string::npos)
    throw UsageError(fmt::format("rules don't see a query; end the path '{}' before it", typed));
  if (contains(typed, ", ") || contains(typed, " /"))
    throw UsageError(fmt::format("'{}' is several paths in one; write a list as [a, b]", typed));
  return normal_path(typed);
}

std::shared_ptr<const re2::RE2> matcher_of(const Strings& patterns) {
  re2::RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(int64_t{2} << 20);
  auto matcher =
      std::make_shared<re2::RE2>(join(strings_of(patterns, path_expression), "|"), options);
  if (!matcher->ok())
    throw UsageError("these paths are too many, or have a range that runs backwards; use fewer");
  return matcher;
}

}  // namespace

HttpRule::HttpRule(const yaml::Node& node) {
  node.allow_only({"host", "methods", "paths"});
  host_ = http_host_in(node);
  methods_ = methods_in(node["methods"]);
  paths_ = filled_list_in(node["paths"]);
  if (paths_.empty()) return;
  node["paths"].checked([&] {
    const Strings normal = strings_of(paths_, normal_pattern);
    normal_ = matcher_of(normal);
    lenient_ = matcher_of(strings_of(normal, lenient_path));
  });
}

bool HttpRule::is_for(std::string_view host, uint16_t port) const {
  return host_.covers(host) && (host_.port == 0 || host_.port == port);
}

bool HttpRule::allows(std::string_view method, const std::string& path) const {
  if (!methods_.empty() && !has(methods_, method)) return false;
  return !normal_ || (!is_disguised_path(path) && re2::RE2::FullMatch(path, *normal_) &&
                      re2::RE2::FullMatch(lenient_path(path), *lenient_));
}

json::Object HttpRule::describe() const {
  json::Object fields;
  fields.text("host", host_.str());
  if (!methods_.empty()) fields.texts("methods", methods_);
  if (!paths_.empty()) fields.texts("paths", paths_);
  return fields;
}

std::vector<HostRule> HttpRules::hosts() const {
  std::vector<HostRule> hosts;
  for (const auto& rules : policies_) {
    for (const HttpRule& rule : rules) hosts.push_back(rule.host());
  }
  return hosts;
}

bool HttpRules::has_rules_for(std::string_view host, uint16_t port) const {
  const auto applies = [&](const HttpRule& rule) { return rule.is_for(host, port); };
  return std::ranges::any_of(
      policies_, [&](const auto& rules) { return std::ranges::any_of(rules, applies); });
}

std::optional<Refusal> HttpRules::check(std::string_view host, uint16_t port,
                                        std::string_view method, const std::string& path) const {
  const auto applies = [&](const HttpRule& rule) { return rule.is_for(host, port); };
  const auto allows = [&](const HttpRule& rule) {
    return applies(rule) && rule.allows(method, path);
  };
  for (const auto& rules : policies_) {
    if (std::ranges::none_of(rules, applies) || std::ranges::any_of(rules, allows)) continue;
    return Refusal{kHttpRule,
                   fmt::format("this {} request to {} is not among those that the policy allows; "
                               "a rule under network.http would allow it",
                               method, host)};
  }
  return std::nullopt;
}

std::string HttpRules::describe() const {
  return json::array(strings_of(policies_, [](const std::vector<HttpRule>& rules) {
    return json::array(
        strings_of(rules, [](const HttpRule& rule) { return rule.describe().str(); }));
  }));
}

}  // namespace box::policy
