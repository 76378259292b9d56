#include "launcher/init_link.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

#include "base/embedded.hpp"
#include "base/linux.hpp"

namespace box {

std::span<const EmbeddedFile> init_files();

namespace launcher {
namespace {

bool send_header(int connection, init::Header header, const InitLink::Streams& streams) {
  std::array<int, init::kStreams> numbers{};
  for (size_t at = 0; at < numbers.size(); ++at) numbers[at] = streams[at].get();
  iovec part{&header, sizeof header};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof numbers)> control{};
  msghdr message{.msg_iov = &part,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  cmsghdr* passed = CMSG_FIRSTHDR(&message);
  passed->cmsg_level = SOL_SOCKET;
  passed->cmsg_type = SCM_RIGHTS;
  passed->cmsg_len = CMSG_LEN(sizeof numbers);
  std::memcpy(CMSG_DATA(passed), numbers.data(), sizeof numbers);
  return ::sendmsg(connection, &message, 0) == sizeof header;
}

}  // namespace

InitLink::InitLink(Loop& loop, const Path& folder, Streams streams, std::string entries)
    : loop_(loop),
      socket_(folder / Path(init::kSocket).filename()),
      streams_(std::move(streams)),
      entries_(std::move(entries)),
      listener_(listen_at(socket_)) {
  replace_file(folder / Path(init::kProgram).filename(), init_files().front().bytes, 0500);
  listening_.emplace(loop, listener_.get(), [this] { on_connection(); });
  listening_->wait(FdWatch::For::reading);
}

void InitLink::on_connection() {
  Fd connection = accept_connection(listener_.get());
  if (!connection) return;
  // Gone before the server starts, so that it can't connect.
  listening_.reset();
  listener_.close();
  ::unlink(socket_.c_str());
  const Streams streams = std::move(streams_);
  if (!send_header(connection.get(), {static_cast<uint32_t>(entries_.size())}, streams)) return;
  connection_.emplace(loop_, std::move(connection), [] {});
  connection_->write(std::exchange(entries_, {}));
  connection_->flush();
}

}  // namespace launcher
}  // namespace box
