#include "launcher/docker/file_sharing.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <ctime>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/text/digest.hpp"
#include "base/workspace.hpp"
#include "launcher/docker/diagnosis.hpp"

namespace box::launcher {
namespace {

constexpr std::time_t kSharingKeptSeconds = std::time_t{24} * 3600;

// Returns 0 if there is no such path.
std::time_t modified(const Path& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? status.st_mtime : 0;
}

// A name that we have just made can't be in another machine's copy of the folder. Where we may not
// write, the folder's own time has to do.
bool sees_our_files(const Path& workspace, Strings probe) {
  const FolderRemover witness(workspace / (".mcp-box-check-" + random_hex(8)));
  const bool has_witness = ::mkdir(witness.path().c_str(), 0700) == 0;
  probe.push_back(has_witness ? Path(kWorkspace) / witness.path().filename() : Path(kWorkspace));
  const Captured answer = capture({probe}, kWorkLimit);
  if (answer.status != 0 && says_mount_is_missing(answer.err)) return false;
  const std::string seen(trim(output_of(answer)));
  return has_witness ? !seen.empty() : seen == std::to_string(modified(workspace));
}

}  // namespace

void require_shared_workspace(const std::string& engine_id, const Path& workspace,
                              const Strings& probe) {
  const Path record = state_folder() / "engines" /
                      ("shares-" + sha256_hex(engine_id + "\n" + workspace.string()).substr(0, 32));
  if (std::time(nullptr) - modified(record) < kSharingKeptSeconds) return;
  if (!sees_our_files(workspace, probe)) {
    throw Failure(fmt::format(
        "can't guard .git, clients' settings or hidden paths in {}: the engine does not see this "
        "machine's files there. If it is in a virtual machine, share that folder with it. If it is "
        "remote, run mcp-box there, or use a policy that hides nothing and has 'workspace: {{mode: "
        "ro}}' or 'workspace: {{protect: null, git: rw}}'",
        workspace.string()));
  }
  make_private_folder(record.parent_path());
  replace_file(record, "");
}

}  // namespace box::launcher
