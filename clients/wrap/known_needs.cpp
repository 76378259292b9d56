#include "clients/wrap/known_needs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "config/run_options.hpp"
#include "profiles/server.hpp"

namespace box::clients {

using config::kRun;

std::optional<KnownNeeds> KnownNeeds::of(const RunnerCommand& command) {
  if (contains(command.server, "${")) return std::nullopt;
  const std::string identity = profiles::Server::named(command.server).identity;
  const auto known = profiles::KnownServer::find(identity);
  if (!known) return std::nullopt;
  Strings given;
  for (const std::string& arg : command.args) {
    const auto [flag, value] = cut(arg, '=');
    append(given, {std::string(flag), std::string(value)});
  }
  const auto is_given = [&](const std::string& arg) { return has(given, cut(arg, '=').first); };
  if (const auto unfit = std::ranges::find_if(known->unfit_with, is_given);
      unfit != known->unfit_with.end())
    throw UsageError(fmt::format("with {}, {}", *unfit, known->why_unfit));

  KnownNeeds needs{.server = *known};
  const Strings& words = known->options;
  for (size_t at = 0; at < words.size(); ++at) {
    const config::Option& option = config::run_option(words[at].substr(2));
    const std::string value = option.is_switch() ? "true" : words.at(++at);
    if (!command.options.has(option)) needs.options.add(option, value);
  }
  if (std::ranges::none_of(known->unless, is_given)) {
    for (const std::string& package : known->apt) needs.options.add(kRun.apt, package);
    needs.args = known->args;
  } else {
    needs.server.note.clear();
  }
  if (command.server == identity || command.server.ends_with("@latest")) {
    append(needs.args, known->latest_args);
    for (const std::string& requirement : known->latest_with) {
      if (!command.options.has(kRun.with)) needs.options.add(kRun.with, requirement);
    }
  }
  // A flag that takes a value may be given several times.
  std::erase_if(needs.args, [&](const std::string& arg) {
    return contains(arg, "=") ? has(command.args, arg) : is_given(arg);
  });
  return needs;
}

}  // namespace box::clients
