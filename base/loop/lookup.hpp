#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/loop/loop.hpp"
#include "base/text/text.hpp"

namespace box {

// Resolves a name as the system does, off the loop. Destroying this drops the callback.
class Lookup {
 public:
  // If there are no addresses, `error` says why.
  using OnDone = std::function<void(const Strings& addresses, const std::string& error)>;

  Lookup(Loop& loop, const std::string& name, OnDone on_done);
  Lookup(const Lookup&) = delete;
  Lookup& operator=(const Lookup&) = delete;
  ~Lookup();

 private:
  struct Request;
  std::shared_ptr<Request> request_;
};

}  // namespace box
