#include "audit/read/verify.hpp"

#include "audit/write/redaction.hpp"
#include "base/text/time.hpp"
#include "tests/support.hpp"

namespace box::audit {
namespace {

using State = ChainReport::State;

TEST_CASE("every change to a log is found, given its head") {
  const TempFolder folder;
  const std::string log = read_file(Path(MCP_BOX_FIXTURES) / "format-1.jsonl").value();
  const Strings lines = split(log, '\n');
  const std::string head = sha256_hex(lines.back());
  const auto verdict_on = [&](const std::string& text) {
    replace_file(folder / "log", text);
    return verify(folder / "log", head);
  };
  const auto passes = [&](const std::string& text) {
    const ChainReport verdict = verdict_on(text);
    return verdict.state != State::damaged && verdict.expected_at > 0;
  };
  REQUIRE(passes(log));
  for (size_t at = 0; at < log.size(); ++at) {
    std::string changed = log;
    changed[at] = static_cast<char>(changed[at] ^ (1 << (at % 8)));
    if (passes(changed) || passes(log.substr(0, at))) FAIL(at);
    if (verdict_on(log.substr(0, at)).state != State::unfinished) FAIL(at);
  }
  for (size_t first = 0; first < lines.size(); ++first) {
    Strings fewer = lines;
    fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(first));
    CHECK(!passes(join(fewer, "\n") + "\n"));
    for (size_t second = 0; second < first; ++second) {
      Strings swapped = lines;
      std::swap(swapped[first], swapped[second]);
      CHECK(verdict_on(join(swapped, "\n") + "\n").bad_line == second + 1);
    }
    Strings edited = lines;
    edited[first] = replace_all(edited[first], R"("time":"2)", R"("time":"3)");
    if (first + 1 < lines.size())
      CHECK(verdict_on(join(edited, "\n") + "\n").bad_line == first + 1);
  }
  CHECK(!passes(log + "x"));
}

TEST_CASE("what looks like a credential is masked") {
  CHECK(!redact_json(
      R"({"max_tokens":5,"path":"task-list/password.txt","url":"https://a.test:1/b@c"})"));
  CHECK(redact_json(R"({"a":[{"DB_PASSW\u004fRD":{"x":"y"}},{"apiKey" : 7}],"n":1.0})") ==
        R"({"a":[{"DB_PASSW\u004fRD":"[masked]"},{"apiKey" : "[masked]"}],"n":1.0})");
  for (const char* text :
       {R"({"password":"LEAK",})", "https://h/?access_token=LEAK&a=1", "PGPASSWORD=LEAK psql",
        "x --api-key LEAK", "Authorization: token LEAK", "redis://:LEAK@h", "pg://u:a@LEAK@h",
        "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\nLEAKLEAKLEAKLEAK"}) {
    CHECK(!contains(redact_text(text), "LEAK"));
  }
  CHECK(redact_text("token=$(id); secret=a;ls") == "token=$(id); secret=[masked];ls");
  CHECK(redact_json(R"(["--password","x",{"a":"--token","b":1}])") ==
        R"(["--password","[masked]",{"a":"--token","b":1}])");
  const std::string token = "ghp_" + std::string(36, 'a');
  CHECK(redact_json("[\"x\\n" + token + " y\"]") == R"(["x\n[masked] y"])");
  CHECK(redact_text("-H 'Authorization: Bearer abcdefghijkl' db://me:pw@h") ==
        "-H 'Authorization: Bearer [masked]' db://me:[masked]@h");
}

TEST_CASE("a variable looks secret by its name or by its value") {
  CHECK(looks_secret("GITHUB_PAT", "abcdefgh"));
  CHECK(looks_secret("DATABASE_URL", "db://me:pw@host"));
  CHECK(!looks_secret("TOKEN_URL", "https://a.test"));
  CHECK(!looks_secret("AUTH", "oauth"));
}

TEST_CASE("a moment is read with its zone") {
  const auto read = [](const char* text) {
    return format_timestamp(parse_moment(text, false).value());
  };
  CHECK(read("2026-01-31T14:05:09.5+01:30") == "2026-01-31T12:35:09.500000Z");
  CHECK(read("2026-01-31 23:05-01:00") == "2026-02-01T00:05:00.000000Z");
  CHECK(parse_moment("2026-01-31", true).value() - parse_moment("2026-01-31", false).value() ==
        std::chrono::hours(24));
  for (const char* wrong :
       {"", "today", "01/02/2026", "2026-02-30", "2026-01-31T25:00", "2026-01-31T14:05+1"})
    CHECK(!parse_moment(wrong, false));
}

}  // namespace
}  // namespace box::audit
