#include "launcher/image/mirrors.hpp"

#include <fmt/format.h>

#include <string>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "launcher/mounts/certificates.hpp"
#include "profiles/installed_copy.hpp"

namespace box::launcher {
namespace {

// A built-in server's packages are locked by hash, so they are the same from any source, and a
// refusal is only a warning. Its npm packages run no install scripts.
profiles::Files files_for_built_in(const std::string& runtime) {
  const auto source =
      profiles::PackageSource::find(runtime, "", profiles::Environment::of_this_process(), {});
  if (!source.refusal.empty()) say("warning: " + source.refusal);
  return source.files;
}

profiles::Files files_for_package(const profiles::Server& server) {
  if (!server.source.refusal.empty())
    throw Failure(fmt::format("{} can't be installed: {}", server.typed, server.source.refusal));
  const auto package = profiles::Package::parse(server.typed).value();
  const Path copy = profiles::copy_in_project(package, profiles::working_folder());
  if (!copy.empty() && package.requirement == package.name) {
    throw Failure(fmt::format(
        "npx would run {0}, which may not be the registry's package. If you mean the registry's, "
        "name a version, as in {1}@latest",
        copy.string(), server.typed));
  }
  return server.source.files;
}

}  // namespace

profiles::Files host_files(const profiles::Server& server, const Path& ca_cert) {
  profiles::Files files = server.kind == profiles::Server::Kind::package
                              ? files_for_package(server)
                              : files_for_built_in(server.recipe.value().runtime);
  if (!ca_cert.empty()) files["ca.pem"].insert(0, read_certificates(ca_cert));
  return files;
}

}  // namespace box::launcher
