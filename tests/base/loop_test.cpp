#include "base/loop/loop.hpp"

#include "base/error.hpp"
#include "tests/support.hpp"

namespace box {
namespace {

TEST_CASE("a posted callback runs after its sender has returned, and before the next timer") {
  Loop loop;
  const Lifetime sender;
  std::string order;
  Timer later(loop, [&] { order += "timer"; });
  Timer first(loop, [&] {
    loop.post(sender, [&] {
      loop.post(sender, [&] { order += "third "; });
      order += "first ";
    });
    loop.post(sender, [&] { order += "second "; });
    order += "sender ";
  });
  first.start(Milliseconds(0));
  later.start(Milliseconds(0));
  loop.run();
  CHECK(order == "sender first second third timer");
}

TEST_CASE("a posted callback is dropped with its sender, and post_once adds no second one") {
  Loop loop;
  Lifetime cancelled;
  const Lifetime kept;
  std::string order;
  loop.post(cancelled, [&] { order += "cancelled "; });
  loop.post(Lifetime(), [&] { order += "destroyed "; });
  loop.post_once(kept, [&] { order += "once"; });
  loop.post_once(kept, [&] { order += " twice"; });
  cancelled = {};
  loop.run();
  CHECK(order == "once");
}

TEST_CASE("an exception in a callback that a part has posted fails that part alone") {
  Loop loop;
  std::string order;
  Loop part(loop, [&](const std::string& problem) { order += problem; });
  const Lifetime sender;
  part.post(sender, [] { throw Failure("broken"); });
  part.post(sender, [&] { order += "dropped "; });
  loop.post(sender, [&] { order += "parent "; });
  loop.run();
  CHECK(order == "parent broken");
}

}  // namespace
}  // namespace box
