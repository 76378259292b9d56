#include "audit/view/listing.hpp"

#include <fmt/format.h>

#include <fstream>

#include "audit/read/verify.hpp"
#include "audit/view/html_page.hpp"
#include "base/json/scanner.hpp"
#include "tests/support.hpp"

namespace box::audit {
namespace {

// A folder of whole logs, in which each call's tool is named after its log and its number.
struct StoredLogs {
  // Returns the log's head. Each log is newer than those before it.
  std::string add(const std::string& id, size_t calls) {
    std::string text;
    std::string head(64, '0');
    for (size_t seq = 0; seq <= calls; ++seq) {
      const std::string line = fmt::format(
          R"({{"v":1,"seq":{0},"time":"2026-01-01T00:00:00.{1:06}Z","sandbox":"{2}","event":"{3}","id":null,"tool":"{2}.{0}","prev":"{4}"}})",
          seq, ++clock, id, seq < calls ? "call" : "stop", head);
      head = sha256_hex(line);
      text += line + "\n";
    }
    make_private_folder(store.folder());
    replace_file(store.path_of(id), text);
    return head;
  }

  std::string shown(const std::string& typed, Listing listing) {
    std::string text;
    listing.filter.events = {"call"};
    listing.print = [&](std::string_view piece) { text += piece; };
    listing.warn = [this](const std::string& warning) { warnings.push_back(warning); };
    show_listing(LogChoice::of(store, {split(typed, ' ')}), std::move(listing));
    return text;
  }

  Strings tools_shown(const std::string& typed, Listing listing) {
    Strings tools;
    for (const std::string& line : split(shown(typed, std::move(listing)), '\n'))
      tools.push_back(json::parse(line)["tool"].text());
    return tools;
  }

  TempFolder state;
  Store store{state.path()};
  int clock = 0;
  Strings warnings;
};

TEST_CASE("logs are chosen by id, name or path, and all by default") {
  StoredLogs logs;
  logs.add("db-2", 1);
  logs.add("db-1", 1);
  const auto paths = [&](const std::string& typed) {
    return LogChoice::of(logs.store, {split(typed, ' ')}).paths;
  };
  const std::string older = logs.store.path_of("db-2");
  const std::string newer = logs.store.path_of("db-1");
  CHECK(paths("") == Strings{newer, older});
  CHECK(paths("db") == Strings{newer});
  CHECK(paths("db-2") == Strings{older});
  CHECK(paths("db-2 db db-1") == Strings{older, newer});
  CHECK(LogChoice::of(logs.store, {.typed = {"db"}, .all_runs = true}).paths ==
        Strings{newer, older});
  CHECK(paths(older) == Strings{older});
  CHECK_CONTAINS(usage_error([&] { paths(logs.state.path()); }), "is not a file");
}

TEST_CASE("a tail is the last lines that pass the filter, however far back they are") {
  StoredLogs logs;
  logs.add("a-1", 200);
  logs.add("b-1", 1);
  CHECK(logs.tools_shown("", {}).size() == 201);
  CHECK(logs.tools_shown("", {.tail = 2}) == Strings{"a-1.199", "b-1.0"});
  const auto is_first = [](const std::string& tool) { return tool.ends_with(".0"); };
  CHECK(logs.tools_shown("", {.filter = {.tool = is_first}, .tail = 5}) ==
        Strings{"a-1.0", "b-1.0"});
  const Strings rows = split(logs.shown("", {.view = TextView(0, false), .tail = 2}), '\n');
  REQUIRE(rows.size() == 2);
  CHECK_CONTAINS(rows[0], "  a-1.199  ");
}

TEST_CASE("a tail warns of damage once, though it reads a log several times") {
  StoredLogs logs;
  logs.add("a-1", 200);
  std::ofstream(logs.store.path_of("a-1"), std::ios::app) << "rubbish\n";
  CHECK(logs.tools_shown("", {.tail = 150}).size() == 150);
  REQUIRE(logs.warnings.size() == 1);
  CHECK_CONTAINS(logs.warnings[0], "1 unreadable line");
}

TEST_CASE("a name is followed into its later runs, and an id only to its end") {
  const auto followed = [](const std::string& typed) {
    StoredLogs logs;
    logs.add("db-1", 1);
    logs.add("db-2", 1);
    bool has_waited = false;
    const auto start_more = [&] {
      if (std::exchange(has_waited, true)) return false;
      logs.add("db-3", 1);
      logs.add("web-1", 1);
      return true;
    };
    return logs.tools_shown(typed, {.wait = start_more});
  };
  CHECK(followed("db") == Strings{"db-2.0", "db-3.0"});
  CHECK(followed("db-2") == Strings{"db-2.0"});
  CHECK(followed("") == Strings{"db-1.0", "db-2.0", "db-3.0", "web-1.0"});
}

TEST_CASE("several logs fail their check if one is damaged, or if none has the expected head") {
  StoredLogs logs;
  const std::string head = logs.add("a-1", 1);
  logs.add("b-1", 1);
  const Strings paths = LogChoice::of(logs.store, {}).paths;
  CHECK_FALSE(Verification::of(paths, "").damaged);
  CHECK_FALSE(Verification::of(paths, "").lacks_expected);
  CHECK_FALSE(Verification::of(paths, head).lacks_expected);
  CHECK(Verification::of(paths, sha256_hex("other")).lacks_expected);
  std::ofstream(paths[0], std::ios::app) << "rubbish\n";
  CHECK(Verification::of(paths, "").damaged);
}

TEST_CASE("a page holds the logs' rows, and never replaces a log or a folder") {
  StoredLogs logs;
  logs.add("a-1", 1);
  const std::string log = logs.store.path_of("a-1");
  const auto save = [&](const Path& file) {
    return usage_error([&] { save_html_page(file, {log}, {}, {}, [](const std::string&) {}); });
  };
  CHECK_CONTAINS(save(log), "would replace");
  CHECK_CONTAINS(save(logs.state.path()), "would replace");
  CHECK(save(logs.state / "page.html").empty());
  CHECK_CONTAINS(read_file(logs.state / "page.html").value(), R"("a-1","a-1.0")");
}

}  // namespace
}  // namespace box::audit
