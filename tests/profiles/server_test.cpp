#include "profiles/server.hpp"

#include <set>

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
    for (const char* text : {"",
                             "-r",
                             "--index-url=x",
                             "a b",
                             "a;b",
                             "$(id)",
                             "a\nb",
                             ".a",
                             "a>",
                             "a>=1;b",
                             "a/b",
                             "a@",
                             "a@..",
                             "a@-x",
                             "a@file:x",
                             "a@npm:b",
                             "a.tgz",
                             "a@b.tgz",
                             "git+ext::sh",
                             "git+ssh://-oX=y/a",
                             "git+https://h/a#--x",
                             "git+https://h/a#subdirectory=../b",
                             "@a",
                             "@/a",
                             "@a/../b",
                             "a[",
                             "a[]",
                             "é"}) {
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
  CHECK(image != Server::named("npx://A_.b@1", {.bin = "other"}).image);
  CHECK(!is_superseded(image));
  CHECK(!is_superseded("debian:trixie"));
  CHECK(is_superseded("localhost/mcp-box/shell:000000000000"));
  for (const std::string& name : built_in_names()) {
    const Server server = Server::named(name);
    CHECK(!is_superseded(server.image));
    CHECK(!is_superseded(Server::named(name, {.apt = {"jq"}}).image));
    CHECK(has(server.utilities, "bash"));
  }
}

TEST_CASE("a version may be a range, which a lock replaces") {
  CHECK(Package::parse("uvx://x[a] >= 1, <2").value().requirement == "x[a]>=1,<2");
  CHECK(Package::parse("npx://@s/x@>=1 <2 || 3.x").value().name == "@s/x");
  CHECK(at_version("uvx://x[a]>=1,!=1.1", "1.2") == "uvx://x[a]@1.2");
  CHECK(at_version("npx://@s/x@>=1 <2", "1.2") == "npx://@s/x@1.2");
  CHECK(at_version("npx:///a@b", "1.2") == "npx:///a@b");
}

TEST_CASE("a git URL is read in npm's spelling and in uv's, and may hold no login") {
  const Package uv =
      Package::parse("uvx://git+ssh://git@h.test/a/b.git@v/1#subdirectory=src/c").value();
  CHECK(Strings{uv.location, uv.ref, uv.subdirectory, uv.name} ==
        Strings{"ssh://git@h.test/a/b.git", "v/1", "src/c", "c"});
  const Package npm = Package::parse("npx://git+https://h.test/a/b.git#main").value();
  CHECK(Strings{npm.identity(), npm.ref, npm.name} ==
        Strings{"npx://git+https://h.test/a/b.git", "main", "b"});
  const std::string error =
      usage_error([] { Package::parse("npx://git+https://hunter2@h.test/a"); });
  CHECK_CONTAINS(error, "credential helper");
  CHECK(!contains(error, "hunter2"));
}

TEST_CASE("each option gives another image, whatever the order of a list") {
  std::set<std::string> images;
  const std::vector<ImageOptions> all{{},
                                      {.node = "22"},
                                      {.node = "24"},
                                      {.base = "b"},
                                      {.with = {"b"}},
                                      {.apt = {"b"}},
                                      {.dependencies = "{}"}};
  for (const ImageOptions& options : all) {
    const Server server = Server::named("npx://a", options);
    images.insert(server.image);
    CHECK(server.recipe_hash() == Server::named("npx://b").recipe_hash());
  }
  CHECK(images.size() == all.size());
  CHECK(Server::named("uvx://a", {.python = "3.12"}).image != Server::named("uvx://a").image);
  CHECK(Server::named("shell", {.base = "b"}).image != Server::named("shell").image);
  CHECK(Server::named("shell", {.apt = {"g++", "jq"}}).image ==
        Server::named("shell", {.apt = {"jq", "g++", "jq"}}).image);
}

TEST_CASE("an option's value can't become another option, a command or a Dockerfile's line") {
  const auto error = [](const char* typed, const ImageOptions& options) {
    return usage_error([&] { Server::named(typed, options); });
  };
  for (const std::string text :
       {"-x", "a b", "a\nRUN id", "$(id)", "a;b", "a'b", "../a", "/a", "a\\"}) {
    CAPTURE(text);
    CHECK_CONTAINS(error("npx://a", {.bin = text}), "--bin: ");
    CHECK_CONTAINS(error("npx://a", {.node = text}), "--node: ");
    CHECK_CONTAINS(error("uvx://a", {.python = "3." + text}), "--python: ");
    CHECK_CONTAINS(error("shell", {.base = text}), "--base: ");
    CHECK_CONTAINS(error("npx://a", {.with = {text}}), "--with: ");
    CHECK_CONTAINS(error("uvx://a", {.with = {text}}), "--with: ");
    CHECK_CONTAINS(error("shell", {.apt = {text}}), "--apt: ");
  }
  CHECK_CONTAINS(error("shell", {.apt = {"bash-"}}), "--apt: ");
  CHECK_CONTAINS(error("docker://a", {.apt = {"jq"}}), "change its Dockerfile");
  CHECK_CONTAINS(error("host://node", {.node = "22"}), "install it here");
  CHECK_CONTAINS(error("uvx://a", {.node = "22"}), "--node is for npx://");
  CHECK_CONTAINS(error("shell", {.with = {"a"}}), "--with is for");
}

TEST_CASE("a package's image has a name that the engine takes, whatever its punctuation") {
  CHECK(Server::named("npx://@scope/My._Server_")
            .image.starts_with("localhost/mcp-box/npx-my-server:"));
}

}  // namespace
}  // namespace box::profiles
