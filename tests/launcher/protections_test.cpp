#include "launcher/docker/protections.hpp"

#include <nlohmann/json.hpp>

#include "tests/support.hpp"

namespace box::launcher {
namespace {

// Returns the protections that don't hold once the engine reports this value at the pointer.
Strings broken_by(const std::string& pointer, const json::Tree& value) {
  json::Tree container = json::parse_tree(R"({
    "Image": "a", "Config": {"User": "1:1"}, "NetworkSettings": {"Networks": {"none": {}}},
    "Mounts": [{"Destination": "/w", "RW": false}],
    "HostConfig": {"ReadonlyRootfs": true, "CapDrop": ["ALL"], "SecurityOpt": ["no-new-privileges"],
                   "NetworkMode": "none", "Memory": 1024, "NanoCpus": 500000000,
                   "PidsLimit": 4194304, "LogConfig": {"Type": "none"}}})");
  container[json::Tree::json_pointer(pointer)] = value;
  const json::Tree start = json::parse_tree(R"({"limits":{"memory":1024,"cpus":0.5,"pids":null}})");
  const json::Tree launch = json::parse_tree(
      R"({"image":"sha256:a","user":"1:1","mounts":[{"target":"/w","mode":"ro"}]})");
  Strings broken;
  for (const Protection& each : check_protections(start, launch, container)) {
    if (!each.holds()) broken.push_back(each.name);
  }
  return broken;
}

TEST_CASE("a container that differs from its launch fails the matching check") {
  CHECK(broken_by("/BoundingCaps", nullptr).empty());
  CHECK(broken_by("/BoundingCaps", Strings{"CAP_KILL"}) == Strings{"capabilities"});
  CHECK(broken_by("/NetworkSettings/Networks/bridge", nullptr) == Strings{"network"});
  CHECK(broken_by("/HostConfig/Memory", "1024") == Strings{"memory"});
  CHECK(broken_by("/HostConfig/PidsLimit", 5) == Strings{"pids"});
  CHECK(broken_by("/Mounts/0/RW", true) == Strings{"mounts"});
}

}  // namespace
}  // namespace box::launcher
