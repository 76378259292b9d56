#include "audit/read/summary.hpp"
#include "audit/view/timeline.hpp"
#include "tests/support.hpp"

namespace box::audit {
namespace {

// The rows and totals that one run's records give.
struct Views {
  explicit Views(const Strings& events) {
    Timeline timeline({});
    Summary summary;
    for (const std::string& members : events) {
      const json::PaddedString line(R"({"time":"t","sandbox":"s","event":)" + members + "}");
      Record record;
      REQUIRE(record.read(line.view()));
      timeline.add(record);
      summary.add(record, true);
    }
    rows = timeline.take(Timeline::kWaitForNone);
    for (const Summary::Table& table : summary.tables()) totals[table.kind] = table.rows;
  }

  std::vector<Row> rows;
  std::map<std::string, std::vector<Strings>> totals;
};

TEST_CASE("a call shows the code that its command exited with") {
  const Views views({R"("call","seq":1,"id":1,"tool":"run_command")",
                     R"("result","call":1,"outcome":"error","exit_code":127,"ms":1)"});
  CHECK(views.rows.at(0).outcome == "exit 127");
  CHECK(views.rows.at(0).tone == Row::Tone::failed);
}

TEST_CASE("a run that was asked to stop has not failed, whatever its status") {
  const auto tone = [](const std::string& reason) {
    return Views({R"("stop","status":143,"reason":")" + reason + '"'}).rows.at(0).tone;
  };
  CHECK(tone("mcp-box was stopped by SIGHUP; the server was killed") == Row::Tone::quiet);
  CHECK(tone("the sandbox was stopped by 'mcp-box stop'") == Row::Tone::quiet);
  CHECK(tone("the server said: mcp-box was stopped by SIGHUP") == Row::Tone::failed);
}

TEST_CASE("a flood is shown, and its connections are counted") {
  const Views views({R"("egress","seq":1,"host":"a.test","port":80)",
                     R"("flood","of":"egress","host":"a.test","port":80,"count":9,"sent":5)",
                     R"("flood","of":"tools","count":7)"});
  CHECK_CONTAINS(views.rows.at(1).detail, "9 more to a.test:80");
  CHECK(views.rows.at(2).detail == "7 more 'tools' records");
  CHECK(views.totals.at("host").at(0) == Strings{"s", "a.test:80", "10", "0", "5", "0"});
}

TEST_CASE("prompts are not shown or counted as tools") {
  const Views views({R"("tools","kind":"prompts","names":["p"],"changed":["p"],"more":3)",
                     R"("tools","names":["t"],"more":3)"});
  REQUIRE(views.rows.size() == 1);
  CHECK(views.rows[0].what == "(prompts)");
  CHECK(views.rows[0].detail == "changed: p; 3 names left out");
  CHECK(views.totals.at("unused") == std::vector<Strings>{{"s", "t"}});
}

TEST_CASE("a record that was cut says so") {
  const Views views({R"("call","id":1,"tool":"t","cut":true)"});
  CHECK_CONTAINS(views.rows.at(0).detail, "(record cut)");
}

}  // namespace
}  // namespace box::audit
