#pragma once

#include <memory>
#include <string>

#include "base/loop/shared_stream.hpp"
#include "launcher/docker/init_link.hpp"

namespace box::launcher {

// Talks to the init through the stdin and stdout of the engine's CLI.
class SharedLink final : public InitLink {
 public:
  SharedLink(Loop& loop, Fd from_cli, Fd to_cli, Streams streams, const std::string& entries,
             SharedStream::OnProblem on_problem);

  // The gate shares the stream, and must let go of it before this link is destroyed.
  const std::shared_ptr<SharedStream>& stream() const { return stream_; }

  bool is_connected() const override { return is_connected_; }
  void end_server() override;
  bool finish() override;
  bool was_cut_short() const override;

 private:
  bool is_connected_ = false;
  bool saw_server_killed_ = false;
  bool was_told_to_end_ = false;
  std::shared_ptr<SharedStream> stream_;
};

}  // namespace box::launcher
