#include "profiles/build_choices.hpp"

#include "tests/temp_home.hpp"

namespace box::profiles {
namespace {

TEST_CASE("a package's record keeps its base and its source, with no password") {
  TempHome home;
  const Package package = Package::parse("npx://a").value();
  home.set("npm_config_registry", "https://me:hunter2@registry.test/");
  home.set("npm_config_color", "false");
  BuildChoices(package).remember_base("base");
  BuildChoices(package).remember_variables();
  const Path record = *std::filesystem::directory_iterator(home / "state/builds");
  const std::string stored = R"({"v":1,"package":"npx://a","base":"base","variables":{)";
  CHECK(read_file(record) == stored + R"("npm_config_registry":"https://registry.test/"}})" + "\n");

  rewrite_file(record, stored + R"("UV_REMEMBERED":"1","npm_config_color":"true"}})");
  CHECK(BuildChoices(package).base() == "base");
  CHECK(BuildChoices(package).recalled_variables() == Strings{"UV_REMEMBERED"});
  CHECK(BuildChoices(package).environment().get("npm_config_color") == "false");

  for (const std::string& damage : {stored, std::string("[]"), std::string(R"({"v":2})"),
                                    std::string(100'000, '[') + std::string(100'000, ']')}) {
    rewrite_file(record, damage);
    CHECK_THROWS_AS(BuildChoices(package), Failure);
  }
}

}  // namespace
}  // namespace box::profiles
