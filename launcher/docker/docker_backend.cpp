#include <nlohmann/json.hpp>

#include "base/json/tree.hpp"
#include "base/os/console.hpp"
#include "launcher/backend.hpp"
#include "launcher/docker/container.hpp"
#include "launcher/docker/diagnosis.hpp"
#include "launcher/docker/protections.hpp"
#include "launcher/docker/run_command.hpp"
#include "launcher/docker/volume_store.hpp"
#include "launcher/image/image_builder.hpp"

namespace box::launcher {
namespace {

constexpr Milliseconds kLookUpLimit{3000};

// Drives Docker or Podman through its CLI.
class DockerBackend final : public Backend {
 public:
  explicit DockerBackend(std::string wanted) : wanted_(std::move(wanted)) {}

  Path program() override { return engine().program(); }
  EngineFacts facts() override { return FactFinder::ask(engine()); }

  std::unique_ptr<Container> launch(Loop& loop, const Spec& spec, const Masker& masker,
                                    Container::Events events) override {
    return std::make_unique<DockerContainer>(loop, engine(), spec, masker, std::move(events));
  }

  Strings command_line(const Spec& spec) override {
    EngineFacts assumed{.podman = program().filename() == "podman"};
    try {
      assumed = facts();
    } catch (const Failure& failure) {
      say(std::string("assuming a plain local engine, as ") + failure.what());
    }
    const Image image{
        .id = spec.server.image, .digests = {spec.digest}, .working_folder = "/WORKDIR"};
    return run_command(engine(), spec, Placement::choose(spec, assumed, image)).words;
  }

  std::vector<Protection> inspect(json::View start, json::View launch) override {
    const std::string answer = engine().ask({"container", "inspect", launch["container"].text()});
    return check_protections(json::parse_tree(start.raw()), json::parse_tree(launch.raw()),
                             json::at(json::parse_tree(answer), "/0"));
  }

  Strings sandboxes_with_containers() override {
    // The name counts too, as an image that is committed from one of ours passes its labels on.
    Strings ids = names_starting_with(
        kContainerPrefix,
        {"ps", "--all", "--filter", "label=" + owner_label(), "--format", "{{.Names}}"});
    for (std::string& id : ids) id.erase(0, kContainerPrefix.size());
    return ids;
  }

  void remove_container(const std::string& sandbox) override {
    engine().ask({"rm", "--force", "--volumes", std::string(kContainerPrefix) + sandbox});
  }

  Strings unused_volumes() override { return launcher::unused_volumes(engine(), owner_label()); }
  void remove_volume(const std::string& name) override { launcher::remove_volume(engine(), name); }

  Strings images() override {
    Strings names = names_starting_with(profiles::kImagePrefix,
                                        {"images", "--format", "{{.Repository}}:{{.Tag}}"});
    std::erase_if(names, [](const std::string& name) { return name.ends_with(":<none>"); });
    return names;
  }

  std::optional<Image> find_image(const std::string& reference) override {
    return launcher::find_image(engine(), reference);
  }

  void look_up_ids(std::map<std::string, std::string>& ids) override {
    Strings arguments{"image", "inspect"};
    for (const auto& [reference, id] : ids) arguments.push_back(reference);
    Captured answer;
    try {
      answer = capture(engine().command(arguments), kLookUpLimit);
    } catch (const Failure&) {
      return;  // The launch will say what is wrong.
    }
    const json::Tree found = json::parse_tree(answer.out);
    auto next = found.begin();
    for (auto& [reference, id] : ids) {
      if (found.size() == ids.size()) {
        id = whole_image_id(json::text_at(*next++, "/Id"));
      } else if (ids.size() > 1 && says_image_is_missing(answer)) {
        // The answer does not say which is which.
        std::map<std::string, std::string> one{{reference, ""}};
        look_up_ids(one);
        id = one[reference];
      }
    }
  }

  void make_image(const profiles::Server& server, const BuildOptions& options) override {
    launcher::make_image(engine(), server, options);
  }

  Resolution resolve(const profiles::Server& package, const BuildOptions& options) override {
    return launcher::resolve(engine(), package, options);
  }

  std::string make_probe_image() override { return launcher::make_probe_image(engine()); }

  void tag_image(const std::string& reference, const std::string& name) override {
    engine().ask({"tag", reference, name});
  }

  bool is_in_use(const std::string& image) override {
    return !trim(engine().ask({"ps", "--all", "--quiet", "--filter", "ancestor=" + image})).empty();
  }

  void remove_image(const std::string& image) override {
    const std::optional<Image> found = find_image(image);
    engine().ask({"rmi", image});
    if (!found) return;
    for (const std::string& name : launcher::unused_volumes(engine(), image_label(found->id)))
      remove_volume(name);
  }

  void remove_dangling_images() override {
    engine().ask({"image", "prune", "--force", "--filter", "label=mcp-box.image"});
  }

 private:
  Engine engine() const { return Engine::find(wanted_); }

  Strings names_starting_with(std::string_view prefix, const Strings& arguments) const {
    Strings names = split(engine().ask(arguments), '\n');
    std::erase_if(names, [&](const std::string& name) { return !name.starts_with(prefix); });
    return names;
  }

  std::string wanted_;
};

}  // namespace

std::shared_ptr<Backend> backend_for(const std::string& engine) {
  return std::make_shared<DockerBackend>(engine);
}

}  // namespace box::launcher
