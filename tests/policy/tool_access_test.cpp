#include "policy/policy.hpp"
#include "tests/support.hpp"

namespace box::policy {
namespace {

TEST_CASE("a glob matches whole names") {
  CHECK(Glob("read_*").matches("read_file"));
  CHECK(Glob("*").matches("a/b\nc"));
  CHECK(Glob("a?[b-d][!x]").matches("aécy"));
  CHECK(!Glob("read_*").matches("pre_read_file"));
  CHECK(!Glob("a.*").matches("abc"));
  CHECK(!Glob("read").matches("Read"));
}

TEST_CASE("a malformed glob is refused") {
  for (const char* pattern : {"", "[", "a]", "[]", "[z-a]", "{a}", "a|b", "'a'", "$TOOL"}) {
    CHECK_CONTAINS(usage_error([&] { return Glob(pattern); }), "pattern");
  }
}

TEST_CASE("deny wins, and an allow list shuts out the rest") {
  ToolAccess tools;
  CHECK(!tools.check("anything"));
  tools.allow_only(split_patterns({"read_*, list", "write"}));
  tools.deny({"read_secret"});
  CHECK(!tools.check("read_file"));
  CHECK(!tools.check("list"));
  CHECK(tools.check("read_secret").value().rule == "tools.deny");
  CHECK(tools.check("other").value().rule == "tools.allow");
}

TEST_CASE("an empty allow list allows nothing") {
  ToolAccess tools;
  tools.allow_only(split_patterns({""}));
  CHECK(tools.check("a").has_value());
}

TEST_CASE("a slip in a tool flag is refused") {
  for (const char* value : {"-wipe", "a,-wipe", "\u201cwipe\u201d", "wipe\u00a0", "a b", "a\nb",
                            "a;b", "`wipe`", "!wipe", "[wipe]", "[a,b]", "[a, b]", R"(["wipe"])"}) {
    INFO(value);
    CHECK_CONTAINS(usage_error([&] { ToolAccess().deny(split_patterns({value})); }), "pattern");
  }
}

TEST_CASE("the pattern for a name matches that name") {
  for (const char* name : {"a,b", ",", "[wipe]", "a*b?", "{a,b}", "a [b, c] d"})
    CHECK(Glob(Glob::literal(name)).matches(name));
}

TEST_CASE("literal names that no listed tool has are found") {
  ToolAccess tools;
  tools.deny({"wipe", "move_fle", "drop_*"});
  tools.ask({"move_fle", "psuh"});
  tools.allow_only({"wipe", "r?ad"});
  tools.allow_only({"lsit"});
  CHECK(tools.unmatched_names([](const std::string& name) { return name == "wipe"; }) ==
        Strings{"move_fle", "psuh", "lsit"});
}

TEST_CASE("limits take a value or none") {
  Limits limits;
  limits.set("memory", "none", "--memory");
  limits.set("cpus", "0.5", "--cpus");
  CHECK(limits.describe().str() == R"({"memory":null,"cpus":0.5,"pids":null,"call_timeout":null})");
  // Zero would mean no limit to the engine.
  for (const char* key : {"memory", "cpus", "pids"}) {
    CHECK_CONTAINS(usage_error([&] { limits.set(key, "0", key); }), "'none'");
  }
}

}  // namespace
}  // namespace box::policy
