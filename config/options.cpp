#include "config/options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/text/mount_text.hpp"
#include "config/secret.hpp"

namespace box::config {

std::string Option::anchored(const std::string& typed, const Path& folder) const {
  if (kind == Kind::secret) return Secret(typed, folder).argument();
  if (kind == Kind::mount) return MountText::parse(typed, folder).str();
  const bool is_path = kind == Kind::path || (kind == Kind::policy && !is_made_of(typed, "-")) ||
                       (kind == Kind::program && contains(typed, "/"));
  return is_path ? user_path_from(folder, typed, flag()).string() : typed;
}

void Options::add(const Option& option, std::string value, std::string place) {
  given_.push_back({option, std::move(value), std::move(place)});
}

void Options::mark_as_defaults() {
  for (Given& given : given_) given.is_default = true;
}

void Options::remove_defaults(const Option& option) {
  std::erase_if(given_,
                [&](const Given& given) { return given.option == option && given.is_default; });
}

void Options::remove(const Option& option) {
  std::erase_if(given_, [&](const Given& given) { return given.option == option; });
}

void Options::append(const Options& others) {
  given_.insert(given_.end(), others.given_.begin(), others.given_.end());
}

void Options::overlay(const Options& others) {
  for (const Given& other : others.given_) {
    const Option& option = other.option;
    if (option.use == Option::Use::once || option.kind == Option::Kind::allow_list) remove(option);
    if (!option.names_variable()) continue;
    std::erase_if(given_, [&](const Given& given) {
      return given.option.names_variable() &&
             cut(given.value, '=').first == cut(other.value, '=').first;
    });
  }
  append(others);
}

Strings Options::all(const Option& option) const {
  Strings values;
  for (const Given& given : given_) {
    if (given.option == option) values.push_back(given.value);
  }
  return values;
}

Strings Options::own(const Option& option) const {
  Strings values;
  for (const Given& given : given_) {
    if (given.option == option && !given.is_default) values.push_back(given.value);
  }
  return values;
}

std::optional<std::string> Options::one(const Option& option) const {
  const Strings values = all(option);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

std::optional<Path> Options::path(const Option& option) const {
  const auto typed = one(option);
  return typed ? std::optional(user_path(*typed, option.flag())) : std::nullopt;
}

size_t Options::choice(const Option& option) const {
  const Strings choices = split(option.choices, ' ');
  const std::string typed = one(option).value_or(choices.at(0));
  const auto found = std::ranges::find(choices, typed);
  if (found != choices.end()) return static_cast<size_t>(found - choices.begin());
  throw UsageError(
      fmt::format("{}: unknown value '{}'; {}", option.flag(), typed, suggest(typed, choices)));
}

Options Options::only(const OptionTable& wanted) const {
  Options kept = *this;
  const Strings names = names_in(wanted);
  std::erase_if(kept.given_,
                [&](const Given& given) { return !box::has(names, given.option.name); });
  return kept;
}

std::optional<std::string> Options::problem() const {
  for (const auto& [option, value, place, is_default] : given_) {
    if (!option.is_switch() && option.use == Option::Use::once && all(option).size() > 1)
      return option.flag() + " is given twice; keep one";
    if (option.is_switch() && value != "true") return option.flag() + " takes no value";
    if (value.starts_with("--")) return fmt::format("{} needs its {}", option.flag(), option.value);
  }
  return std::nullopt;
}

Strings Options::as_typed() const {
  Strings words;
  for (const auto& [option, value, place, is_default] : given_) {
    words.push_back(option.flag());
    if (!option.is_switch()) words.push_back(value);
  }
  return words;
}

Strings Options::to_arguments() const {
  Options absolute = *this;
  for (Given& given : absolute.given_) given.value = given.option.anchored(given.value);
  return absolute.as_typed();
}

}  // namespace box::config
