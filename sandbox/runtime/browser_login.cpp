#include "sandbox/runtime/browser_login.hpp"

#include <fmt/format.h>

#include <random>
#include <utility>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/os/programs.hpp"
#include "base/os/system.hpp"
#include "sandbox/plan/plan_remote.hpp"

namespace box::sandbox {
namespace {

// The connector's callback.mjs prints this before the link.
constexpr std::string_view kLoginPrompt = "mcp-box: to log in, open ";
constexpr size_t kLongestLoginLine = 8192;
// A server that asks for one login after another must not fill the screen with pages.
constexpr size_t kMostLoginPages = 5;
constexpr int kMostPortTries = 20;

// Linux gives outgoing connections lower ports, so these are free in the box too.
uint16_t random_callback_port() {
  std::random_device random;
  return std::uniform_int_distribution<uint16_t>(61000, UINT16_MAX)(random);
}

// BROWSER may list several programs. Each is run as it is named, and never through a shell.
std::optional<Path> find_browser() {
  Strings names = split(environment("BROWSER"), ':');
  if (names.empty()) names = {kIsMacOs ? "open" : "xdg-open"};
  for (const std::string& name : names) {
    if (name.starts_with('/') && is_program(name)) return name;
    if (name.empty() || contains(name, "/")) continue;
    if (auto found = find_program(name)) return found;
  }
  return std::nullopt;
}

}  // namespace

// If the user's own port is taken, a saved login still works. The connector refuses a new one.
BrowserLogin::BrowserLogin(Loop& loop, Sandbox& sandbox)
    : loop_(loop), sandbox_(sandbox), port_(callback_port_in(sandbox.spec().args)) {
  for (int tries = 1; !publisher_; ++tries) {
    if (port_ == 0) port_ = random_callback_port();
    try {
      publisher_.emplace(loop, sandbox.journal(), std::vector{policy::PublishedPort{port_, port_}});
    } catch (const Failure&) {
      if (tries == kMostPortTries)
        throw Failure("can't listen on any port of your machine's loopback for a login's callback");
      port_ = 0;
    }
  }
}

launcher::Variable BrowserLogin::port_variable() const {
  return {"MCP_BOX_CALLBACK_PORT", std::to_string(port_)};
}

void BrowserLogin::read(std::string_view text) {
  for (const char c : text) {
    if (c != '\n') {
      if (line_.size() < kLongestLoginLine) line_ += c;
      continue;
    }
    const std::string line = std::exchange(line_, {});
    if (line.starts_with(kLoginPrompt) && line.size() < kLongestLoginLine)
      open(line.substr(kLoginPrompt.size()));
  }
}

void BrowserLogin::open(const std::string& link) {
  const auto decline = [this](const std::string& reason) {
    sandbox_.say("that link was not opened, as " + reason);
  };
  if (const std::string reason = reason_not_to_open(link, sandbox_.permits().access());
      !reason.empty())
    return decline(reason);
  if (browsers_.size() == kMostLoginPages)
    return decline(fmt::format("this server has opened {} already", kMostLoginPages));
  const auto browser = find_browser();
  if (!browser) return decline("no browser was found; open it yourself, or set BROWSER");
  Command command{{*browser, link}};
  for (const config::Secret& secret : sandbox_.plan().secrets) {
    if (!secret.variable().empty()) command.environment.push_back(secret.variable() + "=");
  }
  const auto on_exit = [decline, name = browser->string()](int status) {
    if (status != 0)
      decline(fmt::format("{} ended with status {}; open it yourself", name, status));
  };
  try {
    browsers_.emplace_back(loop_, command, std::vector<int>(3, Child::kNothing), on_exit,
                           Child::Session::own);
  } catch (const Failure& failure) {
    decline(failure.what());
  }
}

std::string reason_not_to_open(std::string_view link, const policy::NetworkAccess& network) {
  try {
    const policy::HostRule page = profiles::RemoteUrl::parse(link).host;
    // Browsers take a name that ends in a number for an address, and *.localhost for loopback.
    const std::string last_label = page.host.substr(page.host.rfind('.') + 1);
    const bool is_site = !policy::is_literal(page.host) && last_label != policy::kLocalhost &&
                         last_label.find_first_of("0123456789") != 0;
    if (is_site || !network.check_port(page.host, page.port)) return "";
    return fmt::format("it leads to {}, which this server may not reach", page.str());
  } catch (const UsageError&) {
    return "it is not an https:// URL, nor an http:// one on localhost";
  }
}

}  // namespace box::sandbox
