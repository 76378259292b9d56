#include "launcher/image_builder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/console.hpp"
#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/paths.hpp"
#include "launcher/image.hpp"

namespace box::launcher {
namespace {

// The one build of an image that may run, and the folder for its context.
class BuildTurn {
 public:
  explicit BuildTurn(const profiles::Server& server)
      : folder_(state_folder() / "builds" / sha256_hex(server.image).substr(0, 16)) {
    const Path& folder = folder_.path();
    make_private_folder(folder.parent_path());
    lock_ = open_file(folder.string() + ".lock", O_RDWR | O_CREAT);
    if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
      say(fmt::format("another mcp-box is making the image for {}; waiting for it", server.typed));
      if (::flock(lock_.get(), LOCK_EX) != 0) fail_with_errno("lock " + folder.string());
    }
    std::filesystem::remove_all(folder);
  }

  const Path& write_context(const profiles::Files& files) const {
    for (const auto& [name, bytes] : files) {
      make_private_folder((folder_.path() / name).parent_path());
      replace_file(folder_.path() / name, bytes, 0644);
    }
    return folder_.path();
  }

 private:
  Fd lock_;  // Outlives the folder.
  FolderRemover folder_;
};

// What the install stage needs from this machine. It sources host/environment.
profiles::Files host_files(const BuildOptions& options) {
  profiles::Files files{{"host/environment", ""}};
  if (options.ca_cert.empty()) return files;
  const auto certificates = read_file(options.ca_cert);
  if (!certificates || !contains(*certificates, "-----BEGIN CERTIFICATE-----")) {
    throw UsageError(fmt::format("--ca-cert: {} {}; name a PEM file", options.ca_cert.string(),
                                 certificates ? "holds no certificate" : "does not exist"));
  }
  files["host/ca.pem"] = certificates->substr(certificates->find("-----BEGIN"));
  files["host/environment"] =
      "cat /etc/ssl/certs/ca-certificates.crt /host/ca.pem >/host/bundle.pem\n"
      "export PIP_CERT=/host/bundle.pem SSL_CERT_FILE=/host/bundle.pem\n";
  return files;
}

bool run_with_progress(const Command& command) {
  return run_to_end(command, {Child::kNothing, STDERR_FILENO, STDERR_FILENO}) == 0;
}

void build(const Engine& engine, const profiles::Server& server, const BuildOptions& options,
           const BuildTurn& turn) {
  profiles::Files files = host_files(options);
  files.insert(server.recipe.begin(), server.recipe.end());
  Words words{"build", "--force-rm", "--tag", server.image, "--build-arg", "BASE=" + options.base};
  append(words, {"--label", "mcp-box.image=" + server.typed});
  if (!options.network.empty()) words.push_back("--network=" + options.network);
  // The engine takes these from our environment, and keeps them out of the image's history.
  for (const char* proxy :
       {"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"}) {
    if (!environment(proxy).empty()) append(words, {"--build-arg", proxy});
  }
  words.push_back(turn.write_context(files));
  say(fmt::format("building the image for {} on {}", server.typed, options.base));
  if (run_with_progress(engine.command(words))) return;
  throw Failure(fmt::format(
      "the build for {0} failed. To 'mcp-box build {0}', add --base IMAGE if the base can't be "
      "pulled, --network host if packages can't be reached, or --ca-cert FILE if TLS is inspected",
      server.typed));
}

void pull(const Engine& engine, const std::string& image) {
  say("pulling " + image);
  if (run_with_progress(engine.command({"pull", image}))) return;
  throw Failure(fmt::format(
      "the image {} could not be pulled; check its name, or log in to its registry", image));
}

}  // namespace

void make_image(const Engine& engine, const profiles::Server& server, const BuildOptions& options) {
  const BuildTurn turn(server);
  if (find_image(engine, server.image) && options.only_if_missing) return;
  if (server.recipe.empty()) {
    pull(engine, server.image);
  } else {
    build(engine, server, options, turn);
  }
}

}  // namespace box::launcher
