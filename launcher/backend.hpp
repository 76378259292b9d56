#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/json/object.hpp"
#include "base/loop/loop.hpp"
#include "base/os/fd.hpp"
#include "base/text/masker.hpp"
#include "launcher/spec.hpp"

namespace box::launcher {

// A container that the engine has been told to start.
struct Started {
  json::Object description;  // The fields of the `launch` record.
  Fd input;                  // The server's stdin.
  Fd output;                 // The server's stdout.
};

// How a container or a sandbox ended: an exit status, and a reason for the user.
struct Ending {
  int status = 0;
  std::string reason;
};

// One container's life, from finding its image to its removal. Destroying this ends it too.
class Container {
 public:
  // Each event comes from the loop, never from within a call to the container.
  struct Events {
    // The engine was told to start the container, and its pipes can be used.
    std::function<void(Started)> on_started;
    // The init has made the gate's sockets: one for DNS, then one for each of the spec's ports.
    std::function<void(std::vector<Fd>)> on_gate_sockets;
    // The engine has not started the container in time. The owner should call terminate().
    std::function<void(const std::string& reason)> on_stalled;
    // This comes once. `on_started` comes before it, unless the launch fails.
    std::function<void(Ending)> on_ended;
  };

  virtual ~Container() = default;

  // Sends SIGTERM, and removes the container after a grace period. Returns false if nothing had
  // started; no event follows then.
  virtual bool terminate() = 0;
  // Says that the server has been heard from, so the engine need not be asked whether it started.
  virtual void confirm_started() = 0;
  // Returns true while the image is being built or pulled.
  virtual bool waits_for_image() const = 0;
};

// A container engine. The rest of mcp-box reaches Docker and Podman only through this.
class Backend {
 public:
  virtual ~Backend() = default;

  // Begins to start a container. `spec` and `masker` must outlive it. Throws an Error if there is
  // no engine.
  virtual std::unique_ptr<Container> launch(Loop& loop, const Spec& spec, const Masker& masker,
                                            Container::Events events) = 0;
  // Fills in the id of each image that is there. Blocks for a moment at most, and leaves empty what
  // it could not find out.
  virtual void look_up_ids(std::map<std::string, std::string>& ids) = 0;
};

// Returns the back end for "docker", "podman", a path, or "" for whichever is installed. The engine
// is not looked for until it is used.
std::shared_ptr<Backend> backend_for(const std::string& engine);
// Code that meets several engines takes one of these: backend_for(), or a test's stand-in.
using BackendFactory = std::function<std::shared_ptr<Backend>(const std::string& engine)>;

}  // namespace box::launcher
