#include "config/lock_file.hpp"

#include <random>

#include "base/text/diff.hpp"
#include "tests/support.hpp"

namespace box::config {

TEST_CASE("a lock reads back as it was written, with each text once") {
  const auto offer = [](policy::Definitions definitions, const char* instructions) {
    policy::Offer made{.instructions = instructions};
    for (const policy::Kind kind : policy::kKinds) {
      made.definitions[kind] = definitions;
      definitions[std::string(key_of(kind))] = "{}";
    }
    return made;
  };
  const policy::Offer plain = offer({{"a", R"({"description":"first","name":"a"})"}}, "one\ntwo\n");
  const policy::Offer other = offer({{"a", R"({"name":"a"})"}, {"b\n", R"({"name":"b\n"})"}}, "");
  const Lock lock{{{"db", {"sqlite", "", "abc", {}, {{"1", plain}, {"2", plain}, {"3", other}}}}}};
  const std::string text = lock.str();
  CHECK(Lock::parse(text, "lock").servers.at("db").offers == lock.servers.at("db").offers);
  CHECK(text.size() - replace_all(text, "first", "firs").size() == policy::kKinds.size());
  CHECK_CONTAINS(usage_error([] { Lock::parse(R"({"v":2})", "lock"); }), "newer");
}

TEST_CASE("a locked tool may lack a later field, but may gain or change none") {
  policy::LockedOffers locked;
  locked.offers.emplace_back().definitions[policy::Kind::tool]["a"] =
      R"({"description":"d","name":"a","title":"t"})";
  CHECK(locked.has(policy::Kind::tool, "a", R"({"description":"d","name":"a"})"));
  CHECK_FALSE(locked.has(policy::Kind::tool, "a", R"({"name":"a","title":"t"})"));
  CHECK_FALSE(locked.has(policy::Kind::tool, "a", R"({"description":"d","icons":[],"name":"a"})"));
  CHECK_FALSE(
      locked.has(policy::Kind::tool, "a", R"({"description":"d","description":"e","name":"a"})"));
  CHECK_FALSE(locked.has(policy::Kind::tool, "b", R"({"description":"d","name":"a"})"));
}

TEST_CASE("a diff turns one text into the other") {
  std::mt19937 random(9);
  for (int round = 0; round < 500; ++round) {
    std::array<Strings, 2> texts;
    for (size_t count = random() % 40; count > 0; --count) {
      const std::string line(1, "abcd"[random() % 4]);
      for (Strings& text : texts) {
        if (random() % 10 > 0) text.push_back(line);
      }
    }
    Strings patched;
    size_t taken = 0;
    for (const std::string& line :
         split(line_diff(join(texts[0], "\n"), join(texts[1], "\n"), 2), '\n')) {
      if (line.starts_with("@@")) {
        for (const size_t first = std::stoul(line.substr(4)); taken + 1 < first;)
          patched.push_back(texts[0].at(taken++));
      } else if (!line.empty()) {
        if (line[0] != '+') REQUIRE(texts[0].at(taken++) == line.substr(1));
        if (line[0] != '-') patched.push_back(line.substr(1));
      }
    }
    while (taken < texts[0].size()) patched.push_back(texts[0][taken++]);
    REQUIRE(patched == texts[1]);
  }
}

}  // namespace box::config
