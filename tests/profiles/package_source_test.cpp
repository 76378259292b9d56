#include "profiles/package_source.hpp"

#include <random>

#include "profiles/npm_settings.hpp"
#include "profiles/pip_settings.hpp"
#include "profiles/uv_settings.hpp"
#include "tests/support.hpp"

namespace box::profiles {
namespace {

// A user whose settings all lie in a temporary folder.
struct PackageUser {
  void write(const Path& name, std::string_view text) const {
    make_private_folder((home / name).parent_path());
    replace_file(home / name, text);
  }

  Environment with(std::vector<Environment::Variable> more = {}) const {
    const Environment own{{{"HOME", home.path()}, {"XDG_CONFIG_DIRS", home / "system"}}};
    return own.overlaid_with({std::move(more)});
  }

  PackageSource python(std::vector<Environment::Variable> more = {}) const {
    return PackageSource::find("python", "My_Server", with(std::move(more)), {});
  }

  TempFolder home;
};

TEST_CASE("sources: an .npmrc is read as npm reads it") {
  const NpmSettings settings = parse_npmrc(
      "\xEF\xBB\xBF# no=1\r\n  a = one ; why\r\nb=\"two;\\u0032\"\r\nc='three'\nflag\nlist[]=x\n"
      "list[]=y\nd=${SET}${UNSET?}${UNSET}\ne=x\\#y#z\n[section]\nf=1",
      {{{"SET", "s"}}});
  CHECK(settings == NpmSettings{{"a", "one"},
                                {"b", "two;2"},
                                {"c", "three"},
                                {"flag", "true"},
                                {"list", "x,y"},
                                {"d", "s${UNSET}"},
                                {"e", "x#y"}});
}

TEST_CASE("sources: npm's variables outrank the user's file, and that outranks the global one") {
  const PackageUser user;
  user.write("npm/etc/npmrc", "@a:registry=global\n@b:registry=global\n@c:registry=global");
  user.write("elsewhere", "prefix=~/npm\n@b:registry=user\n@c:registry=user");
  NpmSettings settings = NpmConfig::read(user.with({{"npm_config_userconfig", "~/elsewhere"},
                                                    {"NPM_CONFIG_@C:REGISTRY", "variable"}}))
                             .merged();
  CHECK(Strings{settings["@a:registry"], settings["@b:registry"], settings["@c:registry"]} ==
        Strings{"global", "user", "variable"});
}

TEST_CASE("sources: a registry whose variable is missing is refused, and one's login is not") {
  const PackageUser user;
  user.write(".npmrc", "registry=${REGISTRY}");
  CHECK_CONTAINS(PackageSource::find("node", "a", user.with(), {}).refusal, "${REGISTRY}");
  user.write(".npmrc", "registry=https://me:${TOKEN}@h.test/");
  CHECK(PackageSource::find("node", "a", user.with(), {}).fingerprint ==
        PackageSource::find("node", "a", user.with({{"TOKEN", "t"}}), {}).fingerprint);
}

TEST_CASE("sources: a workspace's .npmrc can add a safeguard, and nothing else") {
  const PackageUser user;
  user.write(".npmrc", "min-release-age=7");
  user.write("root/package.json", R"({"workspaces": ["a"]})");
  user.write("root/a/package.json", "{}");
  user.write("root/.npmrc",
             "registry=https://h.test\nstrict-ssl=false\nignore-scripts\nmin-release-age=0\n"
             "min-release-age-exclude=*");
  const auto source = PackageSource::find("node", "a", user.with(), user.home / "root/a/src");
  CHECK(source.files.at("safeguards") == "ignore-scripts=true\nmin-release-age=7\n");
  CHECK(source.files.at("npmrc") ==
        PackageSource::find("node", "a", user.with(), {}).files["npmrc"]);
  CHECK_CONTAINS(source.project_conflict, "root/.npmrc sets 'registry'");
}

TEST_CASE("sources: pip.conf is read in each of its spellings") {
  const PackageUser user;
  for (const char* text :
       {"[global]\nindex-url: https://h.test/?a=b",
        "[global]\r\n  INDEX_URL=https://h.test/?a=b\r\n",
        "\xEF\xBB\xBF[global]\nindex-url =\n\n  # why\n  https://h.test/?a=b\ntimeout: 1",
        "[install]\n--index-url = https://h.test/?a=b\n[global]\nindex-url = other",
        "[global]\nindex-url = https://h.test/?a=b\n[download]\nindex-url = other",
        "[DEFAULT]\nindex-url = https://h.test/?a=b\n[install]"}) {
    CAPTURE(text);
    user.write(".config/pip/pip.conf", text);
    CHECK(read_pip_settings(user.with())["index-url"] == "https://h.test/?a=b");
  }
  user.write(".config/pip/pip.conf", "\nindex-url = https://h.test");
  CHECK_CONTAINS(user.python().refusal, "pip.conf:2: ");
}

TEST_CASE("sources: pip's files and variables rank as they do in pip") {
  const PackageUser user;
  const auto environment = user.with({{"PIP_CONFIG_FILE", user.home / "named"}});
  for (const std::string name :
       {"system/pip/pip.conf", ".pip/pip.conf", ".config/pip/pip.conf", "named"}) {
    user.write(name, "[install]\nindex-url = " + name);
    CHECK(read_pip_settings(environment)["index-url"] == name);
  }
  CHECK(read_pip_settings(user.with({{"PIP_INDEX_URL", "variable"}}))["index-url"] == "variable");
  CHECK(read_pip_settings(user.with({{"PIP_CONFIG_FILE", "/dev/null"}}))["index-url"].empty());
}

TEST_CASE("sources: uv's indexes are in the order in which uvx asks them") {
  const PackageUser user;
  user.write("system/uv/uv.toml", "index = [{url = 'system'}]");
  user.write(".config/uv/uv.toml",
             "index-url = 'old'\nextra-index-url = ['extra']\n[[index]]\nurl = 'default'\n"
             "default = true\n[[index]]\nname = 'a'\nurl = 'hidden'\n[[index]]\nurl = 'pinned'\n"
             "explicit = true\n[[index]]\nurl = 'user'\n[pip]\nindex-url = 'only for uv pip'");
  const auto uv = UvSettings::read(user.with({{"UV_INDEX", "a=https://a.test second"},
                                              {"UV_INDEX_A_USERNAME", "me"},
                                              {"UV_INDEX_A_PASSWORD", "p@/ w"},
                                              {"UV_EXTRA_INDEX_URL", "variable"},
                                              {"UV_INDEX_URL", "old variable"}}));
  CHECK(uv.indexes ==
        Strings{"https://me:p%40%2F%20w@a.test", "second", "user", "system", "variable", "extra"});
  CHECK(uv.default_index == "default");
  CHECK(UvSettings::read(user.with({{"UV_NO_CONFIG", "1"}})).indexes.empty());
}

TEST_CASE("sources: a source on the user's disk is refused") {
  const PackageUser user;
  user.write("wheels/my_server_extras-1.0-py3-none-any.whl", "");
  const Environment::Variable links{"PIP_FIND_LINKS", user.home / "wheels"};
  CHECK(user.python({links}).fingerprint == user.python().fingerprint);
  CHECK_CONTAINS(user.python({links, {"PIP_NO_INDEX", "yes"}}).refusal, "find-links");
  user.write("wheels/my_server-1.0-py3-none-any.whl", "");
  CHECK_CONTAINS(user.python({links}).refusal, "find-links");
  CHECK_CONTAINS(user.python({{"UV_INDEX", "file:///srv/simple"}}).refusal, "not an http");

  const Environment::Variable constraints{"UV_CONSTRAINT", user.home / "pins"};
  user.write("pins", "a<2 # see https://h.test");
  CHECK(user.python({constraints}).refusal.empty());
  user.write("pins", "--index-url https://h.test");
  CHECK_CONTAINS(user.python({constraints}).refusal, "constraints");
}

TEST_CASE("sources: no credential reaches a fingerprint, and every host does") {
  const PackageUser user;
  const Strings names{"UV_INDEX",
                      "UV_DEFAULT_INDEX",
                      "UV_FIND_LINKS",
                      "PIP_INDEX_URL",
                      "PIP_EXTRA_INDEX_URL",
                      "npm_config_registry",
                      "npm_config_@a:registry"};
  std::mt19937 random(13);
  for (int round = 0; round < 200; ++round) {
    std::string login;
    for (size_t size = 1 + random() % 8; size > 0; --size) login += "a:@%=!+"[random() % 7];
    const std::string& name = names[random() % names.size()];
    const auto fingerprint = [&](const std::string& authority) {
      return PackageSource::find(name.starts_with("npm") ? "node" : "python", "a",
                                 user.with({{name, "https://" + authority + "/@x"}}), {})
          .fingerprint;
    };
    CAPTURE(name, login);
    REQUIRE(fingerprint(login + "@h.test") == fingerprint("h.test"));
    REQUIRE(fingerprint(login + "@h.test") != fingerprint(login + "@other.test"));
  }
}

}  // namespace
}  // namespace box::profiles
