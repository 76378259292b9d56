#include "audit/write/flood_limiter.hpp"

#include "audit/write/journal.hpp"
#include "tests/support.hpp"

namespace box::audit {
namespace {

struct KeptRecords final : Sink {
  uint64_t append(std::string_view event, std::string_view members) override {
    lines.push_back(std::string(event) + " " + std::string(members));
    return lines.size() - 1;
  }
  std::optional<std::string> flush() override { return std::nullopt; }

  Strings lines;
};

}  // namespace

TEST_CASE("a flood of one record is counted before the stop, and hides no other") {
  Loop loop;
  KeptRecords log;
  FloodLimiter limiter(loop, log);
  for (int count = 0; count < 1000; ++count) {
    limiter.append("workspace", R"("path":"a")");
    limiter.append("call", R"("id":1)");
  }
  limiter.append("workspace", R"("path":"b")");
  limiter.append("stop", R"("status":0)");
  REQUIRE(log.lines.size() == 1000 + 20 + 3);
  CHECK(Strings(log.lines.end() - 3, log.lines.end()) ==
        Strings{R"(workspace "path":"b")", R"(flood "of":"workspace","count":980)",
                R"(stop "status":0)"});
}

TEST_CASE("a record that is too large loses its large members, and says so") {
  KeptRecords log;
  const Masker masker;
  Journal(log, masker)
      .start(json::Object().text("server", "shell").text("policy", std::string(3 << 20, 'x')));
  CHECK(log.lines == Strings{R"(start "server":"shell","cut":true)"});
}

}  // namespace box::audit
