#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/json/object.hpp"
#include "base/loop/loop.hpp"
#include "base/os/fd.hpp"
#include "base/text/masker.hpp"
#include "launcher/facts.hpp"
#include "launcher/spec.hpp"

namespace box {
class SharedStream;
}

namespace box::launcher {

// A launch whose image is missing runs mcp-box with this command. It is `build --if-missing`, but
// reads a lock's dependencies from stdin, and remembers nothing.
inline constexpr const char* kMissingImageCommand = "__build";

// Holds the pipes of a container that the engine has been told to start.
struct Started {
  json::Object description;  // These are the fields of the `launch` record.
  Fd input;                  // This leads to the server's stdin.
  Fd output;                 // This comes from the server's stdout.
};

// Says how a container or a sandbox ended, with a reason for the user.
struct Ending {
  int status = 0;
  std::string reason;
};

// Runs one container, from finding its image to its removal. Destroying this ends it too.
class Container {
 public:
  // Each event is posted.
  struct Events {
    // The engine was told to start the container, and its pipes can be used.
    std::function<void(Started)> on_started;
    // The init has made the gate's sockets: one for its messages, then any for DNS.
    std::function<void(std::vector<Fd>)> on_gate_sockets;
    // This comes in place of that on the shared transport. Let go of the stream before the
    // container is destroyed.
    std::function<void(std::shared_ptr<SharedStream>)> on_gate_stream;
    // The server has written this to stderr, with secrets masked. Like any message, it is passed on
    // at once, and not posted.
    std::function<void(std::string_view)> on_stderr = [](std::string_view) {};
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

// Says where make_image() may get an image, and how it builds one. An empty text is unset.
struct BuildOptions {
  std::string base;     // A recipe is built on this image.
  std::string network;  // The build uses this network of the engine.
  Path ca_cert;
  std::string registry;
  std::string flake;
  bool flake_is_optional = false;  // If this is set and the flake fails, other sources are tried.
  bool push = false;
  bool only_if_missing = false;
};

// Holds what a lock records of a package.
struct Resolution {
  std::string version;
  std::string dependencies;  // This is canonical JSON, as ImageOptions takes it.
};

// Holds one setting of a live container: what mcp-box asked for, and what the engine reports.
struct Protection {
  bool holds() const { return wanted == found; }

  std::string name;
  std::string wanted;
  std::string found;
};

// Stands for a container engine. The rest of mcp-box reaches Docker and Podman only through this.
// Unless its comment says otherwise, each function blocks, and throws a Failure if the engine is
// missing or fails.
class Backend {
 public:
  virtual ~Backend() = default;

  // Returns the path of the engine's CLI.
  virtual Path program() = 0;
  virtual EngineFacts facts() = 0;

  // Begins to start a container, and does not block. `spec` and `masker` must outlive it.
  virtual std::unique_ptr<Container> launch(Loop& loop, const Spec& spec, const Masker& masker,
                                            Container::Events events) = 0;
  // Returns the command that launch() would run. It needs neither the image nor a running engine.
  virtual Strings command_line(const Spec& spec) = 0;
  // Compares a live sandbox's `start` and `launch` records with its container.
  virtual std::vector<Protection> inspect(json::View start, json::View launch) = 0;
  // Returns the ids of this state folder's sandboxes that have a container.
  virtual Strings sandboxes_with_containers() = 0;
  virtual void remove_container(const std::string& sandbox) = 0;
  // Returns the names of this state folder's volumes that no container uses.
  virtual Strings unused_volumes() = 0;
  virtual void remove_volume(const std::string& name) = 0;

  // Returns the names of the images that mcp-box has made.
  virtual Strings images() = 0;
  // Returns no value if the image is missing.
  virtual std::optional<Image> find_image(const std::string& reference) = 0;
  // Fills in the id of each image that is there. It blocks for a moment at most, never throws, and
  // leaves empty what it could not find out.
  virtual void look_up_ids(std::map<std::string, std::string>& ids) = 0;
  // Gets the server's image from the first source that has it: a flake, a registry, its recipe. It
  // shows progress on stderr, and waits its turn if another process is making the same image.
  virtual void make_image(const profiles::Server& server, const BuildOptions& options) = 0;
  // Finds the versions of a package and of all its dependencies, and makes no image of it.
  virtual Resolution resolve(const profiles::Server& package, const BuildOptions& options) = 0;
  // Makes an image that holds only our init, which prints a report on its box. Returns its name.
  virtual std::string make_probe_image() = 0;
  virtual void tag_image(const std::string& reference, const std::string& name) = 0;
  // Returns true if any container, running or not, was made from the image.
  virtual bool is_in_use(const std::string& image) = 0;
  // This also removes the volumes that were filled for the image.
  virtual void remove_image(const std::string& image) = 0;
  // Removes those of our images that lost their name to a newer build.
  virtual void remove_dangling_images() = 0;
};

// Returns the back end for "docker", "podman", a path, or "" for whichever is installed. The engine
// is not looked for until it is used.
std::shared_ptr<Backend> backend_for(const std::string& engine);
// Code that meets several engines takes one of these: backend_for(), or a test's stand-in.
using BackendFactory = std::function<std::shared_ptr<Backend>(const std::string& engine)>;

}  // namespace box::launcher
