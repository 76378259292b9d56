#pragma once

#include <optional>

#include "base/json/view.hpp"
#include "base/loop/input.hpp"
#include "launcher/backend.hpp"

namespace box::launcher {

// A container whose server is a function. It is reached through real pipes.
class MemoryContainer final : public Container {
 public:
  // Takes each message that the server is sent. It may call print() and exit().
  using Server = std::function<void(json::View message, MemoryContainer& container)>;

  // With no server, the launch fails.
  MemoryContainer(Loop& loop, Server server, const std::string& image_id, Events events)
      : loop_(loop), server_(std::move(server)), events_(std::move(events)) {
    loop.post(lifetime_, [this, image_id] {
      server_ ? start(image_id) : events_.on_ended({125, "the image is missing"});
    });
  }

  void print(std::string_view line) { write_all(output_.get(), std::string(line) + "\n"); }

  void exit(int status) {
    if (std::exchange(has_exited_, true)) return;
    loop_.post(lifetime_, [this, status] {
      input_.reset();
      output_.close();
      events_.on_ended({status, "the server exited with status " + std::to_string(status)});
    });
  }

  bool terminate() override {
    if (has_started_) exit(143);
    if (!has_started_) lifetime_ = {};
    return has_started_;
  }

  void confirm_started() override {}
  bool waits_for_image() const override { return false; }

 private:
  void start(const std::string& image_id) {
    has_started_ = true;
    Pipe input = make_pipe();
    Pipe output = make_pipe();
    output_ = std::move(output.write);
    input_.emplace(loop_, std::move(input.read), [this](std::string_view chunk) { read(chunk); });
    json::Object description;
    description.text("image", image_id).text("transport", "direct");
    events_.on_started({description, std::move(input.write), std::move(output.read)});
  }

  void read(std::string_view chunk) {
    if (chunk.empty()) exit(0);
    unread_ += chunk;
    for (size_t end = 0; !has_exited_ && (end = unread_.find('\n')) != std::string::npos;) {
      const std::string line = unread_.substr(0, end);
      unread_.erase(0, end + 1);
      server_(json::View(line), *this);
    }
  }

  Loop& loop_;
  Server server_;
  Events events_;
  Lifetime lifetime_;
  std::optional<ChunkReader> input_;
  Fd output_;
  std::string unread_;
  bool has_started_ = false;
  bool has_exited_ = false;
};

}  // namespace box::launcher
