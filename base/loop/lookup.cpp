#include "base/loop/lookup.hpp"

#include <uv.h>

#include <array>
#include <utility>

#include "base/error.hpp"

namespace box {
namespace {

Strings texts_of(const addrinfo* found) {
  Strings addresses;
  for (std::array<char, INET6_ADDRSTRLEN> text{}; found != nullptr; found = found->ai_next) {
    if (uv_ip_name(found->ai_addr, text.data(), text.size()) == 0 && !has(addresses, text.data())) {
      addresses.emplace_back(text.data());
    }
  }
  return addresses;
}

}  // namespace

struct Lookup::Request {
  uv_getaddrinfo_t uv{};
  Loop* loop = nullptr;
  OnDone on_done;
  std::shared_ptr<Request> while_queued;
};

// Not a Job: libuv keeps look-ups to half of its threads, so a flood of them can't delay a sync.
Lookup::Lookup(Loop& loop, const std::string& name, OnDone on_done)
    : request_(std::make_shared<Request>()) {
  *request_ = {.loop = &loop, .on_done = std::move(on_done)};
  request_->uv.data = request_.get();
  const auto finish = [](uv_getaddrinfo_t* uv, int status, addrinfo* found) {
    const auto request = std::move(static_cast<Request*>(uv->data)->while_queued);
    const Strings addresses = texts_of(found);
    uv_freeaddrinfo(found);
    if (const OnDone done = std::exchange(request->on_done, nullptr)) {
      request->loop->run_callback([&] { done(addresses, status == 0 ? "" : uv_strerror(status)); });
    }
  };
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  if (const int code =
          uv_getaddrinfo(loop.uv(), &request_->uv, finish, name.c_str(), nullptr, &hints);
      code != 0) {
    throw Failure("can't look up " + name + ": " + uv_strerror(code));
  }
  request_->while_queued = request_;
}

Lookup::~Lookup() {
  request_->on_done = nullptr;
  if (request_->while_queued) uv_cancel(reinterpret_cast<uv_req_t*>(&request_->uv));
}

}  // namespace box
