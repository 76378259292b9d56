#include "config/project_schema.hpp"

#include "tests/support.hpp"

namespace box::config {
namespace {

TEST_CASE("the project schema lists the options as they are now") {
  INFO("run: mcp-box __reference schema > schemas/project.json");
  const bool is_current =
      read_file(Path(MCP_BOX_FIXTURES) / "../schemas/project.json") == project_schema();
  CHECK(is_current);
}

}  // namespace
}  // namespace box::config
