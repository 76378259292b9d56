#include "config/settings.hpp"

#include "tests/support.hpp"

namespace box::config {
namespace {

TEST_CASE("released settings mean the same") {
  const Path file = Path(MCP_BOX_FIXTURES) / "released/yaml/settings.yaml";
  const Settings settings = Settings::parse(read_file(file).value(), file);
  CHECK(settings.engine == "docker");
  CHECK(settings.registry == "registry.example.test:5000/team");
  CHECK(settings.build_base == "debian:13-slim");
  CHECK(settings.build_network == "host");
  CHECK(settings.ca_cert.empty());
}

}  // namespace
}  // namespace box::config
