// Answers each call with a result of the "size" that it asks for, and offers one tool. Its
// arguments are a command to run beside it, if it has any.

#include "tests/bench/lines.hpp"

namespace {

// Lines of 80 columns, as in a file that a tool has read.
std::string text_of(size_t size) {
  std::string text;
  while (text.size() + 80 <= size) text.append(78, 'x').append("\\n");
  return text.append(size - text.size(), 'x');
}

// For any request but a call.
constexpr std::string_view kOffer =
    R"(,"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},)"
    R"("tools":[{"name":"echo","inputSchema":{"type":"object"}}]}})"
    "\n";

void answer_other(std::string_view line) {
  const size_t id = line.find(R"("id":)");
  if (id == std::string_view::npos) return;
  bench::write_stdout(std::string(R"({"jsonrpc":"2.0",)")
                          .append(line.substr(id, line.find(',', id) - id))
                          .append(kOffer));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1 && fork() == 0) return execv(argv[1], argv + 1);
  bench::Lines lines;
  std::string reply;
  std::string text;
  const auto answer = [&](std::string_view line) {
    if (line.substr(0, 200).find("tools/call") == std::string_view::npos) {
      answer_other(line);
      return;
    }
    const size_t size = bench::number_after(R"("size":)", line);
    if (size != text.size()) text = text_of(size);
    reply.append(R"({"jsonrpc":"2.0","id":)")
        .append(std::to_string(bench::number_after(R"("id":)", line)));
    reply.append(R"(,"result":{"content":[{"type":"text","text":")")
        .append(text)
        .append("\"}]}}\n");
    // One write a reply, as servers do.
    bench::write_stdout(reply);
    reply.clear();
  };
  while (lines.read_once(answer)) {
  }
}
