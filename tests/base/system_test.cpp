#include "base/os/system.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/loop/input.hpp"
#include "base/loop/output.hpp"
#include "base/os/programs.hpp"
#include "base/text/units.hpp"
#include "tests/temp_home.hpp"

namespace box {
namespace {

// Returns the end that reads, and the end that writes.
Pipe pipe_or_sockets(bool wants_sockets) {
  if (!wants_sockets) return make_pipe();
  std::array<int, 2> ends{};
  REQUIRE(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
  return {Fd(ends[0]), Fd(ends[1])};
}

TEST_CASE("an idle output hears that its reader has left") {
  Pipe ends = pipe_or_sockets(GENERATE(false, true));
  Loop loop;
  const Output output(loop, std::move(ends.write), [&] { loop.stop(); });
  ends.read.close();
  loop.run();
  CHECK(output.broken());
}

TEST_CASE("a paused input is read to its end once the writer has left, and not before") {
  Pipe ends = pipe_or_sockets(GENERATE(false, true));
  REQUIRE(write_all(ends.write.get(), "last words"));
  Loop loop;
  std::string seen;
  ChunkReader reader(loop, std::move(ends.read),
                     [&](std::string_view chunk) { seen += chunk.empty() ? "." : chunk; });
  reader.pause(true);
  Timer leave(loop, [&] {
    seen += "left, ";
    ends.write.close();
  });
  leave.start(Milliseconds(300));
  loop.run();
  CHECK(seen == "left, last words.");
}

TEST_CASE("a plain file and a terminal can be read on the loop") {
  const TempFolder folder;
  replace_file(folder / "file", "line\n");
  const Fd terminal(::posix_openpt(O_RDWR | O_NOCTTY));
  REQUIRE((::grantpt(terminal.get()) == 0 && ::unlockpt(terminal.get()) == 0));
  const Path path = GENERATE(false, true) ? Path(::ptsname(terminal.get())) : folder / "file";
  Loop loop;
  std::string seen;
  const ChunkReader reader(loop, open_file(path, O_RDONLY | O_NOCTTY), [&](std::string_view chunk) {
    seen += chunk;
    loop.stop();
  });
  write_all(terminal.get(), "line\n");
  loop.run();
  CHECK(seen == "line\n");
}

TEST_CASE("a named socket has one listener at a time, however long the state folder's path is") {
  TempHome home;
  home.set("MCP_BOX_HOME", home / std::string(GENERATE(1, 200), 's'));
  const std::string name = "mcp-box/test/" + random_hex(8);
  CHECK(!connect_by_name(name));
  Fd listener = listen_by_name(name);
  CHECK_THROWS_AS(listen_by_name(name), Failure);
  // The second listener looked for closed sockets, which the first must not take for a request.
  CHECK(!accept_connection(listener.get()));

  CHECK(connect_by_name(name));
  const Fd accepted = accept_connection(listener.get());
  CHECK(peer_is_us(accepted.get()));
  CHECK((::fcntl(accepted.get(), F_GETFL) & O_NONBLOCK) != 0);
  CHECK(::fcntl(accepted.get(), F_GETFD) == FD_CLOEXEC);

  listener.close();
  CHECK(!connect_by_name(name));
  CHECK(listen_by_name(name));
}

TEST_CASE("a program in Homebrew's cellar is named by the link that outlasts an upgrade") {
  const TempFolder brew;
  const Path program = brew / "Cellar/mcp-box/1.0/bin/mcp-box";
  make_private_folder(program.parent_path());
  replace_file(program, "");
  CHECK(lasting_path_of(program) == program);
  make_private_folder(brew / "opt");
  std::filesystem::create_symlink("../Cellar/mcp-box/1.0", brew / "opt/mcp-box");
  CHECK(lasting_path_of(program) == brew / "opt/mcp-box/bin/mcp-box");
}

TEST_CASE("a decimal number is read strictly") {
  CHECK(parse_decimal("1.5e+2") == 150);
  CHECK(parse_decimal(".5") == 0.5);
  for (const char* text : {"", ".", " 1", "+1", "-1", "0x10", "1e", "1e999", "inf", "nan", "1,5"}) {
    CAPTURE(text);
    CHECK(!parse_decimal(text));
  }
}

}  // namespace
}  // namespace box
