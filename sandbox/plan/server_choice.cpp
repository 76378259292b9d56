#include "sandbox/plan/server_choice.hpp"

#include <set>

#include "base/error.hpp"
#include "profiles/package.hpp"
#include "sandbox/plan/user_defaults.hpp"

namespace box::sandbox {
namespace {

using config::kRun;

config::Options image_options_of(const config::Invocation& invocation) {
  config::Options options =
      with_user_defaults(invocation)
          .options.only({kRun.bin, kRun.node, kRun.python, kRun.with, kRun.apt, kRun.base});
  const auto skip_default = [&](const config::Option& option, bool applies) {
    if (!applies && !invocation.asks_for(option)) options.remove(option);
  };
  const std::string& typed = invocation.operands[0];
  const bool is_npm = typed.starts_with("npx://");
  const bool is_python = typed.starts_with("uvx://");
  const bool is_built =
      is_npm || is_python || !contains(typed, "://") || profiles::RemoteUrl::is_meant_by(typed);
  skip_default(kRun.node, is_npm);
  skip_default(kRun.python, is_python);
  skip_default(kRun.with, is_npm || is_python);
  skip_default(kRun.apt, is_built);
  skip_default(kRun.base, is_built);
  return options;
}

}  // namespace

profiles::Server server_of(const config::Invocation& invocation) {
  const config::Options options = image_options_of(invocation);
  profiles::Server server = profiles::Server::named(
      invocation.operands[0],
      {.bin = options.one(kRun.bin).value_or(""),
       .node = options.one(kRun.node).value_or(""),
       .python = options.one(kRun.python).value_or(""),
       .base = options.one(kRun.base).value_or(""),
       .with = options.all(kRun.with),
       .apt = options.all(kRun.apt),
       .dependencies = invocation.options.one(kLockedDependencies).value_or("")});
  const auto package = profiles::Package::parse(server.typed);
  if (package && package->origin == profiles::Package::Origin::folder &&
      !server.source.refusal.empty())
    throw UsageError(server.source.refusal);
  return server;
}

config::Options build_options_of(const config::Invocation& invocation) {
  config::Options options = image_options_of(invocation);
  options.append(with_user_defaults(invocation).options.only({kRun.registry, kRun.ca_cert}));
  return options;
}

// A lock decides the version of an image that is built with its dependencies.
std::optional<config::PackageRecord> package_record_of(const config::Invocation& invocation,
                                                       const profiles::Server& server) {
  const auto package = profiles::Package::parse(server.typed);
  if (!package || package->origin != profiles::Package::Origin::registry ||
      !server.options.dependencies.empty())
    return std::nullopt;
  return config::PackageRecord{server.image, server.typed, build_options_of(invocation)};
}

Strings resolution_options(const config::Invocation& invocation) {
  const config::Options options = image_options_of(invocation);
  std::set<std::string> sorted;
  for (const config::Option& option : {kRun.node, kRun.python, kRun.with}) {
    for (const std::string& value : options.all(option)) sorted.insert(option.flag() + " " + value);
  }
  return {sorted.begin(), sorted.end()};
}

}  // namespace box::sandbox
