#pragma once

#include <functional>
#include <map>
#include <string>

#include "base/loop/loop.hpp"

struct ares_channeldata;

namespace box {

// Asks the machine's name servers for DNS records that getaddrinfo() can't give, such as SRV.
// Destroying this drops the callback.
class RecordLookup {
 public:
  // `reply` is the name server's whole packet. If there is none, `error` says why.
  using OnDone = std::function<void(const std::string& reply, const std::string& error)>;

  // `on_done` is posted once, and may destroy the look-up.
  RecordLookup(Loop& loop, const std::string& name, int type, OnDone on_done);
  RecordLookup(const RecordLookup&) = delete;
  RecordLookup& operator=(const RecordLookup&) = delete;
  ~RecordLookup();

 private:
  void watch(int socket, bool reading, bool writing);
  void process(int socket);
  void finish(int status, const std::string& reply);

  Loop& loop_;
  OnDone on_done_;
  ares_channeldata* channel_ = nullptr;
  std::map<int, FdWatch> watches_;
  Timer retry_;
  Lifetime lifetime_;
};

}  // namespace box
