#include "launcher/image/image.hpp"

#include <fmt/format.h>

#include "launcher/image/image_pull.hpp"
#include "tests/support.hpp"

namespace box::launcher {
namespace {

Image inspected_image(std::string_view config, std::string_view layers = R"(["sha256:1"])") {
  const std::string text = fmt::format(
      R"([{{"Id":"sha256:a","Os":"linux","Architecture":"amd64","Config":{},"RootFS":{{"Layers":{}}}}}])",
      config, layers);
  return read_inspection({.out = text}).value();
}

TEST_CASE("image: the content digest is the same however an engine shows unset fields") {
  const std::string digest = inspected_image(R"({"Cmd":["x"]})").content_digest;
  CHECK(digest == "content:sha256:" + sha256_hex("Os=\"linux\"\nArchitecture=\"amd64\"\n"
                                                 "Layers=[\"sha256:1\"]\nCmd=[\"x\"]\n"));
  CHECK(inspected_image(R"({"User":"","Env":[],"Cmd":[ "x" ],"Volumes":null,"Labels":{}})")
            .is_any_of({digest}));
}

TEST_CASE("image: the content digest covers the layers and how the image starts") {
  const Strings locked{inspected_image("{}").content_digest};
  CHECK_FALSE(inspected_image("{}", R"(["sha256:1","sha256:2"])").is_any_of(locked));
  for (const char* config :
       {R"({"User":"0"})", R"({"Env":["A=1"]})", R"({"Entrypoint":["x"]})", R"({"Cmd":["x"]})",
        R"({"WorkingDir":"/x"})", R"({"Volumes":{"/x":{}}})", R"({"Labels":{"a":"b"}})"}) {
    INFO(config);
    CHECK_FALSE(inspected_image(config).is_any_of(locked));
  }
}

TEST_CASE("image: one whose layers are not known matches no content digest") {
  const Image image = inspected_image("{}", "null");
  CHECK_FALSE(image.is_any_of({image.content_digest}));
}

TEST_CASE("image: a name is short unless it begins with a registry") {
  for (const char* name : {"debian", "node:24.1", "mcp/fetch", "a/b.c/d:1", "x@sha256:0"})
    CHECK(is_short_name(name));
  for (const char* name : {"localhost/x", "example.test/x", "host:5000/x"})
    CHECK_FALSE(is_short_name(name));
}

}  // namespace
}  // namespace box::launcher
