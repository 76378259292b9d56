#pragma once

#include <cstdlib>
#include <map>
#include <optional>

#include "tests/support.hpp"

namespace box {

// Gives a test a home, state and settings of its own, and puts the variables back afterwards.
class TempHome : public TempFolder {
 public:
  TempHome() {
    make_private_folder(path() / "home");
    set("HOME", path() / "home");
    set("MCP_BOX_HOME", path() / "state");
    set("XDG_CONFIG_HOME", path() / "settings");
    set("XDG_DATA_HOME", path() / "data");
  }
  TempHome(const TempHome&) = delete;
  TempHome& operator=(const TempHome&) = delete;
  ~TempHome() {
    for (const auto& [name, value] : before_)
      value ? ::setenv(name.c_str(), value->c_str(), 1) : ::unsetenv(name.c_str());
  }

  void set(const std::string& name, const std::string& value) {
    const char* old = std::getenv(name.c_str());
    before_.try_emplace(name, old != nullptr ? std::optional<std::string>(old) : std::nullopt);
    ::setenv(name.c_str(), value.c_str(), 1);
  }

 private:
  std::map<std::string, std::optional<std::string>> before_;
};

}  // namespace box
