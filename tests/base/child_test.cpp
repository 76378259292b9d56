#include "base/loop/child.hpp"

#include <thread>

#include "tests/support.hpp"

namespace box {

TEST_CASE("a child that was dropped is not heard from, though it ended together with another") {
  Loop loop;
  std::array<std::optional<Child>, 2> children;
  int heard = 0;
  for (std::optional<Child>& child : children) {
    child.emplace(loop, Command{{"true"}}, std::vector<int>{}, [&](int /*status*/) {
      ++heard;
      children = {};
    });
  }
  std::this_thread::sleep_for(Milliseconds(200));
  loop.run();
  CHECK(heard == 1);
}

}  // namespace box
