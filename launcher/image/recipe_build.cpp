#include "launcher/image/recipe_build.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json/edit.hpp"
#include "base/json/scanner.hpp"
#include "base/json/tree.hpp"
#include "base/os/console.hpp"
#include "launcher/docker/diagnosis.hpp"
#include "launcher/image/dockerfile_build.hpp"
#include "launcher/image/install_container.hpp"
#include "launcher/image/mirrors.hpp"
#include "launcher/image/package_files.hpp"
#include "launcher/image/runtime_images.hpp"

namespace box::launcher {
namespace {

// Runs a recipe's install, and again in another image if the package turns out to need another
// version of its runtime, or a compiler.
class RecipeBuild {
 public:
  RecipeBuild(const ImageTask& task, bool only_resolves)
      : task_(task),
        locked_(json::parse_tree(task.server.options.dependencies)),
        install_{.files = host_files(task.server, task.options.ca_cert),
                 .output = task.scratch / "context/server.tar"},
        facts_(FactFinder::ask(task.engine)),
        images_(task, facts_),
        request_{{"resolve", only_resolves}} {
    make_private_folder(install_.output.parent_path());
    for (const auto& [name, bytes] : task.server.recipe.value().files)
      install_.files["recipe/" + name] = bytes;
    if (const auto package = profiles::Package::parse(task.server.typed)) describe(*package);
    choose_runtime();
  }

  void make_image() {
    const std::string version = install();
    const Path context = install_.output.parent_path();
    replace_file(context / "Dockerfile",
                 fmt::format("FROM {}\nADD server.tar /opt/server/\n", runtime_.name));
    const DockerfileBuild build{.context = context,
                                .tag = task_.server.image,
                                .options = {"--quiet", "--label", "mcp-box.version=" + version},
                                .inherits_label = true};
    output_of(capture(image_build_command(task_.engine, facts_, build), Capture::kNoLimit));
  }

  Resolution resolve() {
    const std::string version = install();
    const json::Tree packages = json::parse_tree(read_file(install_.output).value_or(""));
    if (!packages.is_object())
      throw Failure("the install of " + task_.server.typed + " listed no dependencies");
    json::Tree dependencies{{"packages", packages}};
    if (!commit_.empty()) dependencies["commit"] = commit_;
    if (!runtime_version_.empty()) dependencies["runtime"] = runtime_version_;
    const std::string text = dependencies.dump();
    return {version, json::canonical(json::parse(text))};
  }

 private:
  void describe(const profiles::Package& package) {
    request_["bin"] = task_.server.options.bin;
    request_["with"] = task_.server.options.with;
    if (!task_.server.options.dependencies.empty())
      request_["locked"] = json::at(locked_, "/packages");
    if (package.origin == profiles::Package::Origin::registry) {
      request_["name"] = package.name;
      request_["requirement"] = package.requirement;
      return;
    }
    const auto files =
        PackageFiles::gather(package, json::text_at(locked_, "/commit"), task_.scratch);
    request_["source"] = files.commit.empty() ? "folder" : "git";
    install_.source = files.archive;
    commit_ = files.commit;
  }

  void choose_runtime() {
    runtime_version_ = task_.server.options.node + task_.server.options.python;
    if (const std::string locked = json::text_at(locked_, "/runtime");
        runtime_version_.empty() && profiles::is_runtime_version(locked))
      runtime_version_ = locked;
    const auto runtime = images_.runtime(runtime_version_);
    if (!runtime) throw Failure(images_.how_to_get(runtime_version_));
    runtime_ = *runtime;
    may_switch_ = runtime_version_.empty();
  }

  // Returns the package's version.
  std::string install() {
    for (;;) {
      request_["runtime"] = runtime_version_;
      request_["may_switch"] = may_switch_;
      request_["has_compiler"] = has_compiler_;
      install_.files["request.json"] = request_.dump();
      install_.image = images_.installer(runtime_, has_compiler_).name;
      say((request_["resolve"] ? "resolving " : "installing ") + task_.server.typed);
      const Install::Outcome outcome = install_.run(task_, facts_);
      if (outcome.wanted.empty()) return outcome.version;
      grant(outcome.wanted);
    }
  }

  // Each wish is granted once, since a package's own script could make them without end.
  void grant(const std::string& wanted) {
    const std::string& server = task_.server.typed;
    if (wanted == "compiler" && !has_compiler_) {
      say(server + " has native code to build; trying again with a compiler");
      has_compiler_ = true;
      return;
    }
    if (!may_switch_ || !profiles::is_runtime_version(wanted))
      throw Failure(server + " could not be installed: one of its install scripts failed");
    may_switch_ = false;
    say(fmt::format("{} asks for {} {}", server, task_.server.recipe.value().runtime, wanted));
    if (const auto runtime = images_.runtime(wanted)) {
      runtime_ = *runtime;
      runtime_version_ = wanted;
    } else {
      say("warning: going on with the usual version, as " + images_.how_to_get(wanted));
    }
  }

  const ImageTask& task_;
  json::Tree locked_;
  Install install_;
  EngineFacts facts_;
  RuntimeImages images_;
  json::Tree request_;  // The install reads this from /host/request.json.
  std::string commit_;
  RuntimeImages::Found runtime_;
  std::string runtime_version_;  // This is empty for the default.
  bool may_switch_ = false;
  bool has_compiler_ = false;
};

}  // namespace

void build_recipe(const ImageTask& task) {
  RecipeBuild(task, false).make_image();
}

Resolution resolve_recipe(const ImageTask& task) {
  return RecipeBuild(task, true).resolve();
}

}  // namespace box::launcher
