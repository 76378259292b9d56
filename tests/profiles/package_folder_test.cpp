#include "profiles/package_folder.hpp"

#include "config/client_table.hpp"
#include "profiles/server.hpp"
#include "tests/temp_home.hpp"

namespace box::profiles {
namespace {

struct LocalPackage {
  void write(const std::string& name, std::string_view text = "") const {
    make_private_folder((root / name).parent_path());
    replace_file(root / name, text);
  }

  Server server() const { return Server::named("npx://" + root.string()); }

  TempHome home;
  Path root = home / "My server";
};

TEST_CASE("a local package's image gets its code, and no secret or ignored file") {
  const LocalPackage package;
  package.write(".gitignore",
                "\xEF\xBB\xBF# why\r\n*.log\r\n!keep.log\n/notes.json\ndist/\n*.map\n**/tmp/**\n");
  package.write("src/.gitignore", "made.js");
  package.write("key.pem", "-----BEGIN PRIVATE KEY-----");
  for (const char* name :
       {"package.json", "a.log", "keep.log", "notes.json", "src/notes.json", "src/made.js",
        "made.js", "dist/a.map", "dist/.env", ".env.local", ".npmrc", ".git/config",
        "node_modules/a/b", "ca.pem", "env/pyvenv.cfg", "tmp/a", "src/tmp/a"})
    package.write(name);
  std::filesystem::create_directory_symlink("/etc", package.root / "link");
  CHECK(PackageFolder::read(package.root, "node").files ==
        Strings{".gitignore", "ca.pem", "dist/a.map", "keep.log", "link", "made.js", "package.json",
                "src/.gitignore", "src/notes.json"});
}

TEST_CASE("a local package's image gets no client's settings or key, even with no .gitignore") {
  const LocalPackage package;
  for (const std::string& name : config::project_settings_names()) {
    package.write(name);
    package.write("inner/" + name + "/settings.json");
  }
  for (const char* name : {"token.json", "credentials.json", ".github/logo.svg"})
    package.write(name);
  for (const char* name : {"package.json", "account.json", "deploy", "parse.js", "README.md"})
    package.write(name, "-----BEGIN PRIVATE KEY-----");
  CHECK(PackageFolder::read(package.root, "node").files ==
        Strings{".github/logo.svg", "README.md", "package.json", "parse.js"});
}

TEST_CASE("a local package has a new image when, and only when, its files differ") {
  const LocalPackage package;
  CHECK_CONTAINS(package.server().source.refusal, "there is no package.json");
  package.write("package.json", "{}");
  package.write("a.js", "1");
  const Server first = package.server();
  CHECK(first.name == "My-server");
  CHECK(!is_superseded(first.image));
  package.write("a.js", "2");
  CHECK(package.server().image != first.image);
  package.write("a.js", "1");
  package.write(".env", "A=1");
  CHECK(package.server().image == first.image);
  std::filesystem::rename(package.root / "a.js", package.root / "b.js");
  CHECK(package.server().image != first.image);
}

}  // namespace
}  // namespace box::profiles
