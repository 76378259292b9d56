#include "launcher/docker/shared_link.hpp"

namespace box::launcher {

SharedLink::SharedLink(Loop& loop, Fd from_cli, Fd to_cli, Streams streams,
                       const std::string& entries, SharedStream::OnProblem on_problem) {
  const init::Header header{static_cast<uint32_t>(entries.size())};
  const std::string orders =
      std::string(reinterpret_cast<const char*>(&header), sizeof header) + entries;
  const auto on_notice = [this](stream::Notice notice) {
    is_connected_ = true;
    saw_server_killed_ = saw_server_killed_ || notice == stream::Notice::server_killed;
  };
  stream_ = std::make_shared<SharedStream>(loop, std::move(from_cli), std::move(to_cli), orders,
                                           on_notice, std::move(on_problem));
  using Kind = stream::Channel::Kind;
  stream_->attach(stream::kStdin, std::move(streams[0]), Kind::source);
  stream_->attach(stream::kStdout, std::move(streams[1]), Kind::sink);
  stream_->attach(stream::kStderr, std::move(streams[2]), Kind::sink);
}

void SharedLink::end_server() {
  if (stream_->was_cut_short()) return;
  was_told_to_end_ = true;
  stream_->send_notice(stream::Notice::terminate);
}

// The init waits for us to pass on all of the server's stdout, unless it has been told to end.
bool SharedLink::was_cut_short() const {
  return is_connected_ && !was_told_to_end_ && stream_->was_cut_short();
}

bool SharedLink::finish() {
  stream_->drain();
  return saw_server_killed_;
}

}  // namespace box::launcher
