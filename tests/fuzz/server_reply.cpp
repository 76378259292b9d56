// A server's replies, through the conversation with pins on. It fails if the heap or the log grows
// out of proportion to the input. "<N>text</>" stands for the text N times, so that a short input
// can have a large reply's shape.
#include <sanitizer/allocator_interface.h>

#include <algorithm>

#include "base/text/units.hpp"
#include "proxy/conversation/conversation.hpp"
#include "tests/fuzz/support.hpp"

namespace box::fuzz {
namespace {

constexpr size_t kLargestInput = size_t{128} << 10;
// A list of tiny tools costs the most: each is a few entries in maps.
constexpr size_t kHeapPerByte = 200;
constexpr size_t kHeapAtAnySize = size_t{1} << 20;
constexpr size_t kOutputPerByte = 60;
constexpr size_t kOutputAtAnySize = size_t{16} << 10;

// The allocator calls back on every thread, and only the one that runs the target counts.
thread_local size_t heap_limit = 0;

void check_heap(const volatile void* /*block*/, size_t /*size*/) {
  if (heap_limit == 0 || __sanitizer_get_current_allocated_bytes() <= heap_limit) return;
  heap_limit = 0;
  require(false, "memory is in proportion to the input");
}

void ignore_free(const volatile void* /*block*/) {}

std::string expanded(std::string_view input) {
  std::string text;
  while (!input.empty() && text.size() < kLargestInput) {
    const auto [before, tagged] = cut(input, '<');
    const auto [number, rest] = cut(tagged, '>');
    const std::string_view part = rest.substr(0, rest.find("</>"));
    text += before;
    for (uint64_t count = parse_count(number).value_or(1);
         count > 0 && !part.empty() && text.size() < kLargestInput; --count)
      text += part;
    input = rest.substr(std::min(rest.size(), part.size() + 3));
  }
  return text;
}

// Counts all that goes to the client, the user and the log.
class Meter final : public proxy::Actions, public audit::Sink {
 public:
  void forward(proxy::Side /*to*/, std::string_view line,
               const proxy::Message* /*parsed*/) override {
    bytes += line.size();
  }
  void send(proxy::Side /*to*/, std::string_view line) override { bytes += line.size(); }
  void set_aside(std::string_view line) override { bytes += line.size(); }
  void note(std::string_view text) override { bytes += text.size(); }
  uint64_t append(std::string_view event, std::string_view members) override {
    bytes += members.size();
    return log_.append(event, members);
  }
  std::optional<std::string> flush() override { return std::nullopt; }

  size_t bytes = 0;

 private:
  CheckedLog log_;
};

}  // namespace

void run(std::string_view input) {
  [[maybe_unused]] static const int hooked =
      __sanitizer_install_malloc_and_free_hooks(check_heap, ignore_free);
  const std::string text = expanded(input);
  const Strings lines = split(text, '\n');
  policy::Policy policy{.pin =
                            input.size() % 2 == 0 ? policy::PinMode::block : policy::PinMode::warn};
  policy.tools.deny({"danger*"});
  Masker masker;
  masker.add("KEY", "x7Qa9Lm2");
  policy::PinStore pins;
  Meter meter;
  audit::Journal journal(meter, masker);

  heap_limit =
      __sanitizer_get_current_allocated_bytes() + kHeapAtAnySize + kHeapPerByte * text.size();
  proxy::Questions questions;
  proxy::Conversation conversation(
      {policy, kLargestInput, masker, journal, questions, "fuzz", &pins}, meter);
  conversation.set_handling(proxy::Handling::server, {});
  const json::PaddedString request(R"({"jsonrpc":"2.0","id":1,"method":"tools/list"})");
  size_t asked = 0;
  for (const std::string& line : lines) {
    if (!conversation.busy()) {
      conversation.from_client({request.view()}, {});
      asked += request.view().text.size();
    }
    conversation.from_server({json::PaddedString(line).view()}, {});
    conversation.commit({});
  }
  heap_limit = 0;
  require(meter.bytes <= kOutputAtAnySize + kOutputPerByte * (text.size() + asked),
          "the output is in proportion to the input");
}

}  // namespace box::fuzz
