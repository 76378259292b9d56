#pragma once

#include <functional>
#include <optional>
#include <string>

#include "launcher/image/image.hpp"
#include "launcher/spec.hpp"

namespace box::launcher {

// Finds a server's image without blocking the loop. A missing one is made by `mcp-box build` in a
// session of its own, which goes on if an impatient client kills us.
class ImageFinder {
 public:
  using OnFound = std::function<void(const Image&)>;
  using OnFailed = std::function<void(const std::string&)>;

  ImageFinder(Loop& loop, const Engine& engine, const Spec& spec, OnFound on_found,
              OnFailed on_failed);

  bool is_building() const { return progress_timer_.running(); }

 private:
  void inspect();
  void on_inspected(const Captured& answer);
  void start_build();
  void show_progress();
  void on_built(int status);

  Loop& loop_;
  const Engine& engine_;
  const Spec& spec_;
  OnFound on_found_;
  OnFailed on_failed_;
  std::optional<Capture> inspection_;
  std::optional<Child> builder_;
  Fd progress_;
  int64_t progress_shown_ = 0;
  std::string last_progress_;
  Timer progress_timer_;
};

}  // namespace box::launcher
