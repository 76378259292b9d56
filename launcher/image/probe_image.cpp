#include "launcher/image/probe_image.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/text/digest.hpp"
#include "launcher/docker/diagnosis.hpp"
#include "launcher/docker/init_link.hpp"
#include "launcher/image/dockerfile_build.hpp"
#include "profiles/recipe.hpp"

namespace box::launcher {

ProbeImage::ProbeImage(const Engine& engine, const EngineFacts& facts)
    : engine_(engine), name_(fmt::format("{}doctor:{}", profiles::kImagePrefix, random_hex(6))) {
  const FolderRemover context(state_folder() / "builds" / random_hex(8));
  make_private_folder(context.path());
  replace_file(context.path() / "probe", init_program(), 0555);
  replace_file(
      context.path() / "Dockerfile",
      fmt::format("FROM scratch\nCOPY probe /\nENTRYPOINT [\"/probe\", \"{}\"]\n", init::kReport));
  const DockerfileBuild build{.context = context.path(), .tag = name_, .options = {"--quiet"}};
  const Captured answer = capture(image_build_command(engine, facts, build), 6 * kQueryLimit);
  if (answer.status != 0) throw Failure(explain_engine_failure(answer));
}

ProbeImage::~ProbeImage() {
  try {
    engine_.ask({"rmi", name_});
  } catch (const Failure&) {
    // `mcp-box prune` takes it.
  }
}

}  // namespace box::launcher
