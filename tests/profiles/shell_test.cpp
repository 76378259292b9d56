#include "profiles/shell.hpp"

#include "base/json/view.hpp"
#include "config/lock_file.hpp"
#include "tests/support.hpp"

namespace box::profiles::shell {
namespace {

std::string& shell_tool_in(policy::Offer& offer) {
  return offer.definitions[policy::Kind::tool].at("run_command");
}

TEST_CASE("only a description that mcp-box wrote is brought up to date") {
  const auto lock = config::Lock::read(MCP_BOX_FIXTURES "/released/built-in/mcp-box.lock").value();
  policy::Offer released = lock.servers.at("sh").offers.begin()->second;
  policy::Offer offer = released;
  upgrade_description(offer, note_for({"gcc", "bc"}));
  const json::View tool(shell_tool_in(offer));
  CHECK_CONTAINS(tool["description"].text(), "zip. The user added these Debian packages: gcc, bc.");
  CHECK(tool["inputSchema"].raw() == json::View(shell_tool_in(released))["inputSchema"].raw());

  // A lock holds the server to its packages, and a pin does not.
  upgrade_description(offer, "");
  CHECK_CONTAINS(shell_tool_in(offer), "gcc");
  refresh_description(offer, "");
  CHECK(!contains(shell_tool_in(offer), "gcc"));

  shell_tool_in(released) = replace_all(shell_tool_in(released), "sudo is not", "so is sudo");
  offer = released;
  refresh_description(offer, "");
  CHECK(offer == released);
}

}  // namespace
}  // namespace box::profiles::shell
