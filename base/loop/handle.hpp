#pragma once

#include <uv.h>

#include <functional>
#include <memory>

#include "base/loop/loop.hpp"

namespace box {

// A libuv handle with its callback. libuv needs the memory until a later turn of the loop, so
// closing consumes ownership; that also lets a callback destroy its own owner.
struct Handle {
  Handle(Loop& owner, std::function<void()> on_event) : loop(owner), callback(std::move(on_event)) {
    uv.handle.data = this;
  }

  template <typename Uv>
  static Handle& of(Uv* handle) {
    return *static_cast<Handle*>(handle->data);
  }

  // libuv reports all the children that it reaped together, even one that was closed in between.
  void fire() {
    if (uv_is_closing(&uv.handle) == 0) loop.run_callback(callback);
  }

  uv_any_handle uv{};
  Loop& loop;
  std::function<void()> callback;
  int detail = 0;  // This holds a child's exit status, or what a watch waits for.
};

// Takes what a libuv call returned, and throws a Failure unless that is 0.
void check_uv(int code, const char* attempt);

inline HandlePtr make_handle(Loop& loop, std::function<void()> callback) {
  return HandlePtr(new Handle(loop, std::move(callback)));
}

}  // namespace box
