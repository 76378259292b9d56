#include "launcher/backend.hpp"
#include "launcher/docker/container.hpp"

namespace box::launcher {
namespace {

// Drives Docker or Podman through its CLI.
class DockerBackend final : public Backend {
 public:
  explicit DockerBackend(std::string engine) : engine_(std::move(engine)) {}

  std::unique_ptr<Container> launch(Loop& loop, const Spec& spec, const Masker& masker,
                                    Container::Events events) override {
    return std::make_unique<DockerContainer>(loop, Engine::find(engine_), spec, masker,
                                             std::move(events));
  }

  void look_up_ids(std::map<std::string, std::string>& ids) override {
    launcher::look_up_ids(engine_, ids);
  }

 private:
  std::string engine_;
};

}  // namespace

std::shared_ptr<Backend> backend_for(const std::string& engine) {
  return std::make_shared<DockerBackend>(engine);
}

}  // namespace box::launcher
