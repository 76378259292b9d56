#include "clients/wrap/made_up_url.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "clients/wrap/client_variables.hpp"

namespace box::clients {
namespace {

// Each word is part of a variable's name. The first that fits gives the scheme.
constexpr std::array<std::pair<std::string_view, std::string_view>, 10> kDatabaseSchemes{
    {{"mysql", "mysql"},
     {"mariadb", "mysql"},
     {"mongo", "mongodb"},
     {"redis", "redis"},
     {"postgres", "postgresql"},
     {"pg", "postgresql"},
     {"database", "postgresql"},
     {"db", "postgresql"},
     {"dsn", "postgresql"},
     {"connection", "postgresql"}}};

}  // namespace

std::optional<std::string> made_up_url(const std::string& name) {
  const std::string plain = replace_all(replace_all(lower(name), "_", ""), "-", "");
  if (!plain.ends_with("url") && !plain.ends_with("uri") && !plain.ends_with("dsn") &&
      !plain.ends_with("connectionstring"))
    return std::nullopt;
  for (const auto& [word, scheme] : kDatabaseSchemes) {
    if (contains(plain, word))
      return fmt::format("{0}://user:{1}@{1}.invalid/0", scheme, ClientVariables::kInvented);
  }
  return fmt::format("https://{}.invalid", ClientVariables::kInvented);
}

}  // namespace box::clients
