#pragma once

#include "launcher/backend.hpp"
#include "tests/launcher/memory_container.hpp"

namespace box::launcher {

// An engine with no containers behind it. Each launch runs `server` on the test's own loop.
class MemoryBackend final : public Backend, public std::enable_shared_from_this<MemoryBackend> {
 public:
  std::unique_ptr<Container> launch(Loop& loop, const Spec& spec, const Masker& /*masker*/,
                                    Container::Events events) override {
    launched.push_back(spec);
    return std::make_unique<MemoryContainer>(loop, server, image_ids[spec.server.image],
                                             std::move(events));
  }

  void look_up_ids(std::map<std::string, std::string>& ids) override {
    for (auto& [reference, id] : ids) id = image_ids[reference];
  }

  BackendFactory factory() {
    return [self = shared_from_this()](const std::string& /*engine*/) { return self; };
  }

  MemoryContainer::Server server;
  std::map<std::string, std::string> image_ids;  // By reference.
  std::vector<Spec> launched;
};

}  // namespace box::launcher
