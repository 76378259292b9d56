// bench-client CALLS OPEN SIZE [TOOL]: makes calls on stdout, OPEN at a time, for results of SIZE
// bytes on stdin. Prints on stderr the nanoseconds of the whole, then those of each call.

#include <chrono>
#include <cstdio>
#include <vector>

#include "tests/bench/lines.hpp"

namespace {

int64_t now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  const size_t calls = std::stoul(argv[1]);
  const size_t open = std::stoul(argv[2]);
  const size_t size = std::stoul(argv[3]);
  const std::string rest = R"(,"method":"tools/call","params":{"name":")" +
                           std::string(argc > 4 ? argv[4] : "echo") + R"(","arguments":{"size":)" +
                           std::to_string(size) +
                           R"(,"path":"/workspace/src/main.c"}}})"
                           "\n";
  std::vector<int64_t> times(calls);
  size_t sent = 0;
  size_t answered = 0;
  // One write a call, as clients do.
  const auto send = [&] {
    if (sent == calls) return;
    const std::string line = R"({"jsonrpc":"2.0","id":)" + std::to_string(sent) + rest;
    times[sent++] = now();
    bench::write_stdout(line);
  };
  const auto on_reply = [&](std::string_view line) {
    // A refusal is quick, and must not count.
    if (line.size() < size || !line.ends_with("\"}]}}")) _exit(1);
    int64_t& time = times.at(bench::number_after(R"("id":)", line));
    time = now() - time;
    ++answered;
    send();
  };
  bench::Lines lines;
  const int64_t start = now();
  for (size_t at = 0; at < open; ++at) send();
  while (answered < calls) {
    if (!lines.read_once(on_reply)) return 1;
  }
  std::string report = std::to_string(now() - start);
  for (const int64_t time : times) report.append(" ").append(std::to_string(time));
  return std::fputs(report.c_str(), stderr) < 0 ? 1 : 0;
}
