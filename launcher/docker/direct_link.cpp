#include "launcher/docker/direct_link.hpp"

#include <unistd.h>

#include "base/os/passing.hpp"
#include "base/os/system.hpp"

namespace box::launcher {

DirectLink::DirectLink(Loop& loop, const Path& folder, Streams streams, std::string entries,
                       OnSockets on_sockets)
    : loop_(loop),
      socket_(folder / Path(init::kSocket).filename()),
      streams_(std::move(streams)),
      entries_(std::move(entries)),
      on_sockets_(std::move(on_sockets)),
      listener_(listen_at(socket_)) {
  listening_.emplace(loop, listener_.get(), [this] { on_connection(); });
  listening_->wait(FdWatch::For::reading);
}

void DirectLink::on_connection() {
  Fd connection = accept_connection(listener_.get());
  if (!connection) return;
  // Gone before the server starts, so that it can't connect.
  listening_.reset();
  listener_.close();
  ::unlink(socket_.c_str());
  const Streams streams = std::move(streams_);
  const std::array numbers{streams[0].get(), streams[1].get(), streams[2].get()};
  init::Header header{static_cast<uint32_t>(entries_.size())};
  if (!send_with_descriptors(connection.get(), &header, sizeof header, numbers)) return;
  answers_ = Fd::duplicate(connection.get());
  listening_.emplace(loop_, answers_.get(), [this] { on_answer(); });
  listening_->wait(FdWatch::For::reading);
  connection_.emplace(loop_, std::move(connection), [] {});
  connection_->write(std::exchange(entries_, {}));
  connection_->flush();
}

void DirectLink::end_server() {
  listening_.reset();
  listener_.close();
  streams_ = {};
  connection_.reset();
  answers_.close();
}

bool DirectLink::finish() {
  char byte = 0;
  return ::read(answers_.get(), &byte, 1) == 1;
}

// This comes before the server runs.
void DirectLink::on_answer() {
  char byte = 0;
  const Received received = receive_with_descriptors(answers_.get(), &byte, 1);
  if (received.size < 0 && errno == EAGAIN) return;
  listening_.reset();
  std::vector<Fd> sockets;
  for (size_t at = 0; at < received.count; ++at) sockets.emplace_back(received.descriptors[at]);
  // With no answer, the init has failed and said why.
  if (received.size > 0) std::exchange(on_sockets_, nullptr)(std::move(sockets));
}

}  // namespace box::launcher
