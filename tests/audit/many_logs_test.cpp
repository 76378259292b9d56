#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "audit/read/reader.hpp"
#include "audit/read/tail.hpp"
#include "tests/support.hpp"

namespace box::audit {
namespace {

// More logs than a reader keeps buffers for, which begin and end at random times.
struct ManyLogs {
  explicit ManyLogs(unsigned longest_pause) {
    std::mt19937 random(longest_pause);
    for (int run = 0; run < 600; ++run) {
      std::string text;
      size_t time = random() % 5000;
      for (size_t seq = 0, last = 1 + random() % 5; seq <= last; ++seq) {
        lines.push_back(fmt::format(R"({{"time":"{:09}","sandbox":"{:03}","seq":{},"event":"{}"}})",
                                    time += random() % longest_pause, run, seq,
                                    seq == last ? "stop" : "call"));
        text += lines.back() + "\n";
      }
      paths.push_back(folder / fmt::format("{:03}", run));
      replace_file(paths.back(), text);
    }
    std::sort(lines.begin(), lines.end());
  }

  TempFolder folder;
  Strings paths;
  Strings lines;
};

// Also gathers warnings, so that any of those makes the lines differ.
struct LineCollector : Reader::Listener {
  void record(const Record& record) override {
    if (record["time"].text() >= since) lines.emplace_back(record.line());
  }
  void unfinished(const std::string& sandbox, const std::string& /*time*/) override {
    lines.push_back(sandbox);
  }
  void warn(const std::string& text) override { lines.push_back(text); }

  std::string since;
  Strings lines;
};

Strings merged_lines(const Strings& paths, uint64_t last_bytes, const std::string& since) {
  LineCollector collector;
  collector.since = since;
  Reader reader(collector);
  for (const std::string& path : paths) reader.add(path, last_bytes);
  reader.read();
  return collector.lines;
}

TEST_CASE("many logs merge into every record once, in order") {
  const ManyLogs logs(GENERATE(3U, 100'000U));
  CHECK(merged_lines(logs.paths, LogFile::kWhole, "") == logs.lines);
}

TEST_CASE("the tail of many short logs takes few of them, and misses nothing") {
  const ManyLogs logs(GENERATE(3U, 100'000U));
  const TailFinder tails(logs.paths);
  const TailFinder::Window window = tails.window(2048);
  CHECK(window.paths.size() <= 32);
  Strings newest = logs.lines;
  std::erase_if(newest, [&](const std::string& line) {
    return json::parse(line)["time"].text() < window.since;
  });
  CHECK(newest.size() >= 10);
  CHECK(merged_lines(window.paths, 2048, window.since) == newest);
  CHECK(tails.window(1 << 20).since.empty());
}

}  // namespace
}  // namespace box::audit
