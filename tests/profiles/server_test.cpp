#include "profiles/server.hpp"

#include "profiles/package.hpp"
#include "tests/support.hpp"

namespace box::profiles {
namespace {

TEST_CASE("a server's name is its last part, with no scope, tag or version") {
  for (const char* typed : {"npx://@a/x.y@1.2.3", "npx://x.y", "uvx://x.y[a,b]@1", "uvx://x.y==1",
                            "docker://h:5000/a/x.y:1"}) {
    CHECK(Server::named(typed).name == "x.y");
  }
  CHECK(Server::named("npx://@a/x@1").identity == "npx://@a/x");
  CHECK(Package::parse("uvx://x[a]@1.0").value().requirement == "x[a]==1.0");
  CHECK(Package::parse("uvx://x@latest").value().requirement == "x");
}

TEST_CASE("a package's name can be nothing but a package's name") {
  for (const char* scheme : {"npx://", "uvx://"}) {
    for (const char* text : {"",        "-r",      "--index-url=x", "a b",      "a;b",
                             "$(id)",   "a\nb",    "../a",          "/a",       "a/b",
                             "a@",      "a@..",    "a@-x",          "a@file:x", "a@npm:b",
                             "a.tgz",   "a@b.tgz", "git+ssh://h/a", "@a",       "@/a",
                             "@a/../b", "a[",      "a[]",           "é"}) {
      const std::string typed = std::string(scheme) + text;
      CAPTURE(typed);
      CHECK_CONTAINS(usage_error([&] { Server::named(typed); }), "not a package's name");
    }
  }
}

TEST_CASE("each version and program has its own image, and only old recipes are superseded") {
  const std::string image = Server::named("npx://A_.b@1").image;
  CHECK(image.starts_with("localhost/mcp-box/npx-a-b:"));
  CHECK(image != Server::named("npx://A_.b@2").image);
  CHECK(image != Server::named("npx://A_.b@1", "other").image);
  CHECK(!is_superseded(image));
  CHECK(!is_superseded("debian:trixie"));
  CHECK(is_superseded("localhost/mcp-box/shell:000000000000"));
  for (const std::string& name : built_in_names()) {
    const Server server = Server::named(name);
    CHECK(!is_superseded(server.image));
    CHECK(!is_superseded(server.recipe.value().installer_image()));
    CHECK(has(server.utilities, "bash"));
  }
}

TEST_CASE("a package's image has a name that the engine takes, whatever its punctuation") {
  CHECK(Server::named("npx://@scope/My._Server_")
            .image.starts_with("localhost/mcp-box/npx-my-server:"));
}

}  // namespace
}  // namespace box::profiles
