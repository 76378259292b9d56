#pragma once

#include "base/error.hpp"
#include "base/text/digest.hpp"
#include "launcher/backend.hpp"
#include "tests/launcher/memory_container.hpp"

namespace box::launcher {

// An engine with no containers behind it. Each launch runs `server` on the test's own loop.
class MemoryBackend final : public Backend, public std::enable_shared_from_this<MemoryBackend> {
 public:
  struct Build {
    profiles::Server server;
    BuildOptions options;
  };

  Path program() override { return "/memory/engine"; }
  EngineFacts facts() override { return running().engine_facts; }

  std::unique_ptr<Container> launch(Loop& loop, const Spec& spec, const Masker& /*masker*/,
                                    Container::Events events) override {
    launched.push_back(spec);
    return std::make_unique<MemoryContainer>(loop, server, image_ids[spec.server.image],
                                             std::move(events));
  }

  Strings command_line(const Spec& spec) override { return {program(), "run", spec.server.image}; }
  std::vector<Protection> inspect(json::View /*start*/, json::View /*launch*/) override {
    return running().protections;
  }
  Strings sandboxes_with_containers() override { return running().containers; }
  void remove_container(const std::string& sandbox) override { std::erase(containers, sandbox); }
  Strings unused_volumes() override { return running().volumes; }
  void remove_volume(const std::string& name) override { std::erase(volumes, name); }

  Strings images() override {
    Strings names;
    for (const auto& [name, id] : running().image_ids) {
      if (!id.empty() && name.starts_with(profiles::kImagePrefix)) names.push_back(name);
    }
    return names;
  }

  std::optional<Image> find_image(const std::string& reference) override {
    const std::string id = running().image_ids[reference];
    if (id.empty()) return std::nullopt;
    return Image{.id = id, .digests = registry_digests, .version = package_version};
  }

  void look_up_ids(std::map<std::string, std::string>& ids) override {
    for (auto& [reference, id] : ids) id = image_ids[reference];
  }

  void make_image(const profiles::Server& wanted, const BuildOptions& options) override {
    running().built.push_back({wanted, options});
    if (!find_image(wanted.image)) image_ids[wanted.image] = "sha256:" + sha256_hex(wanted.image);
  }

  Resolution resolve(const profiles::Server& /*package*/,
                     const BuildOptions& /*options*/) override {
    return {running().package_version, package_dependencies};
  }

  std::string make_probe_image() override { throw Failure("this engine has no init to run"); }

  void tag_image(const std::string& reference, const std::string& name) override {
    image_ids[name] = image_ids.contains(reference) ? image_ids[reference] : reference;
  }

  bool is_in_use(const std::string& image) override { return has(images_in_use, image); }
  void remove_image(const std::string& image) override { image_ids.erase(image); }
  void remove_dangling_images() override { has_dangling_images = false; }

  BackendFactory factory() {
    return [self = shared_from_this()](const std::string& /*engine*/) { return self; };
  }

  MemoryContainer::Server server;
  bool is_down = false;  // Every question then throws a Failure.
  EngineFacts engine_facts;
  std::map<std::string, std::string> image_ids;  // The key is a reference. An empty id is no image.
  std::string package_version;                   // Every image has this version and these digests.
  Strings registry_digests;
  std::string package_dependencies = R"({"packages":{}})";
  Strings images_in_use;
  bool has_dangling_images = false;
  Strings containers;  // These are the ids of sandboxes.
  Strings volumes;
  std::vector<Protection> protections;
  std::vector<Spec> launched;
  std::vector<Build> built;

 private:
  MemoryBackend& running() {
    if (is_down) throw Failure("the engine is not running");
    return *this;
  }
};

}  // namespace box::launcher
