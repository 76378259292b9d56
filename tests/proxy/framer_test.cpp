#include "proxy/protocol/framer.hpp"

#include <algorithm>

#include "tests/support.hpp"

namespace box::proxy {
namespace {

Strings frames_of(std::string_view wire, size_t step, size_t limit) {
  Framer framer(limit);
  Strings frames;
  const auto collect = [&] {
    while (const auto frame = framer.next()) {
      frames.emplace_back(frame->too_large ? "too large:" : frame->line.text);
      for (const Envelope& envelope : frame->envelopes) frames.back() += envelope.id;
    }
  };
  while (!wire.empty()) {
    const std::span<char> space = framer.space();
    const size_t count = wire.copy(space.data(), std::min(step, space.size()));
    wire.remove_prefix(count);
    framer.filled(count);
    collect();
  }
  framer.finish();
  collect();
  return frames;
}

TEST_CASE("frames are the same however the bytes arrive") {
  const std::string exact(40, 'x');
  const std::string wire = "\xEF\xBB\xBF" + exact + "\r\n\n \r\nß語🚀\n" +
                           R"({"result":{"id":1,"text":"\"id\":2,}}\\"},"id":"last"})" + "\n" +
                           exact + "y\nend";
  for (size_t step = 1; step <= wire.size(); ++step) {
    CHECK(frames_of(wire, step, 40) ==
          Strings{exact, "ß語🚀", R"(too large:"last")", "too large:", "end"});
  }
}

TEST_CASE("a large line arrives whole, and the next after it") {
  const std::string large(5'000'000, 'x');
  CHECK((frames_of(large + "\nnext\n", 70'000, large.size()) == Strings{large, "next"}));
}

TEST_CASE("the sniffer finds each envelope, and only ids that are valid") {
  const auto found = sniff(
      R"([{"id":1,"method":"m","params":{"name":"t"}},{"id":"\x","method":"n"}] {"id":3,"error":NaN)");
  REQUIRE(found.size() == 3);
  CHECK(found[0].name == "t");
  CHECK(found[1].id.empty());
  CHECK(found[2].id == "3");
  CHECK(found[2].is_reply());
}

}  // namespace
}  // namespace box::proxy
