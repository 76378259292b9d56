#pragma once

#include <functional>
#include <memory>

namespace box::stream {

// Owns a non-blocking descriptor, and waits for it. mcp-box waits on its loop, and the init in
// poll().
class Pollable {
 public:
  // An error or a hang-up ends each of these waits, except the one for nothing.
  enum class For { nothing, reading, writing, either, hang_up };

  virtual ~Pollable() = default;
  virtual int descriptor() const = 0;
  virtual void wait(For event) = 0;

  void wait_for(bool reading, bool writing, For otherwise = For::nothing) {
    wait(reading ? (writing ? For::either : For::reading) : (writing ? For::writing : otherwise));
  }
  // The callback may destroy this object.
  void set_on_ready(std::function<void()> on_ready) { on_ready_ = std::move(on_ready); }

 protected:
  void report_ready() const {
    const std::function<void()> on_ready = on_ready_;
    on_ready();
  }

 private:
  std::function<void()> on_ready_;
};

using PollablePtr = std::unique_ptr<Pollable>;

}  // namespace box::stream
