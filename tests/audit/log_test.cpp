#include <sys/resource.h>

#include <csignal>

#include "audit/read/reader.hpp"
#include "audit/store.hpp"
#include "audit/view/text_view.hpp"
#include "audit/view/timeline.hpp"
#include "audit/write/arguments.hpp"
#include "audit/write/writer.hpp"
#include "tests/support.hpp"

namespace box::audit {
namespace {

size_t check_chain(const Path& path) {
  std::string previous(64, '0');
  size_t seq = 0;
  for (const std::string& line : split(read_file(path).value(), '\n')) {
    const json::View record = json::parse(line);
    CHECK(record["prev"].text() == previous);
    CHECK(record["seq"].count() == seq++);
    previous = sha256_hex(line);
  }
  return seq;
}

std::string line(std::string_view sandbox, int second, std::string_view members) {
  return R"({"time":"2026-01-01T00:00:0)" + std::to_string(second) + R"(.000000Z","sandbox":")" +
         std::string(sandbox) + "\"," + std::string(members) + "}\n";
}

TEST_CASE("a log is a chain, locked while it is written") {
  const TempFolder folder;
  Loop loop;
  {
    Writer writer(loop, folder / "a.jsonl", "a");
    for (int n = 0; n < 3; ++n) writer.append("call", R"("tool":"t")");
    CHECK(is_locked(folder / "a.jsonl"));
  }
  CHECK(!is_locked(folder / "a.jsonl"));
  CHECK(check_chain(folder / "a.jsonl") == 3);
}

TEST_CASE("a write that is cut short is reported, and completed later") {
  const TempFolder folder;
  Loop loop;
  Writer writer(loop, folder / "a.jsonl", "a");
  writer.append("call", R"("tool":"t")");
  rlimit limit{};
  ::getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small{50, limit.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &small);
  const auto failure = writer.flush();
  ::setrlimit(RLIMIT_FSIZE, &limit);
  CHECK_CONTAINS(failure.value_or(""), "can't be written");
  writer.append("call", R"("tool":"u")");
  CHECK(!writer.flush());
  CHECK(check_chain(folder / "a.jsonl") == 2);
}

TEST_CASE("large arguments keep the members that fit") {
  const std::string arguments = json::Object()
                                    .text("padding", std::string(65'500, 'p'))
                                    .text("content", std::string(100'000, 'x'))
                                    .text("path", "/workspace/some/file/of/interest.txt")
                                    .str();
  json::Object fields;
  add_arguments(fields, json::View(arguments));
  const std::string text = fields.str();
  const json::View record = json::parse(text);
  CHECK(record["arguments"].raw() == R"({"path":"/workspace/some/file/of/interest.txt"})");
  CHECK(record["cut"]["members"]["content"].text() == std::string(256, 'x'));
  CHECK(record["cut"]["bytes"].count() == arguments.size());
  CHECK(record["cut"]["sha256"].text() == sha256_hex(arguments));
}

TEST_CASE("logs merge by time, pair calls with results, and survive damage") {
  const TempFolder folder;
  const std::string long_text(40'000, 'x');
  replace_file(folder / "a",
               line("a", 1, R"("event":"call","seq":0,"id":1,"tool":"\u001bslow")") + "junk\n" +
                   line("a", 3, R"("event":"new_kind","x":")" + long_text + "\"") +
                   line("a", 4, R"("event":"result","call":0,"outcome":"ok","ms":3000)"));
  replace_file(
      folder / "b",
      line("b", 2, R"("event":"denied","tool":"rm","rule":"r","arguments":{"p":1})") + "{\"ti");
  struct : Reader::Listener {
    void record(const Record& record) override { timeline.add(record); }
    void unfinished(const std::string& sandbox, const std::string& /*time*/) override {
      ended.push_back(sandbox);
    }
    void warn(const std::string& text) override { warnings.push_back(text); }
    Timeline timeline{{}};
    Strings ended;
    Strings warnings;
  } heard;
  auto& [timeline, ended, warnings] = heard;
  Reader reader(heard);
  reader.add(folder / "b");
  reader.add(folder / "a");
  reader.read();
  CHECK(ended == Strings{"b", "a"});
  const Strings shown =
      split(TextView(60, false).render(timeline.take(Timeline::kWaitForNone)), '\n');
  REQUIRE(shown.size() == 2);
  CHECK(shown[0].substr(10) == R"(a  \u001bslow                   ok         3.0 s)");
  CHECK(shown[1].substr(10) == "b  rm            p=1            DENIED     r");
  REQUIRE(warnings.size() == 2);
  CHECK_CONTAINS(warnings[0], "unfinished");
  CHECK_CONTAINS(warnings[1], "from line 2");
}

TEST_CASE("an id is found by prefix, and a name means its newest run") {
  const TempFolder folder;
  const Store store(folder.path());
  make_private_folder(store.folder());
  replace_file(store.path_of("db-ffff0000"), line("db", 1, R"("event":"start")"));
  replace_file(store.path_of("db-aaaa0000"), line("db", 2, R"("event":"start")"));
  replace_file(store.path_of("db-x-00000000"), line("db-x", 3, R"("event":"start")"));
  CHECK(store.resolve("db") == "db-aaaa0000");
  CHECK(store.resolve("db-f") == "db-ffff0000");
  CHECK_CONTAINS(usage_error([&] { store.resolve("d"); }), "3 sandboxes");
  CHECK_CONTAINS(usage_error([&] { store.resolve("../x"); }), "no sandbox");
}

}  // namespace
}  // namespace box::audit
