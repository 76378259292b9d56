#include "launcher/image/package_files.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/loop/child.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/os/programs.hpp"
#include "base/os/system.hpp"
#include "base/text/excerpt.hpp"
#include "profiles/package_folder.hpp"

namespace box::launcher {
namespace {

constexpr Milliseconds kFetchLimit = std::chrono::minutes(10);

std::string needed_program(const std::string& name) {
  const auto program = find_program(name);
  if (!program)
    throw Failure(fmt::format("can't find {}, which this package needs; install it", name));
  return *program;
}

class Checkout {
 public:
  Checkout(std::string url, Path folder) : url_(std::move(url)), folder_(std::move(folder)) {}

  // Returns the commit.
  std::string fetch(const std::string& ref) const {
    make_private_folder(folder_);
    must({"init", "--quiet", "--template="});
    must({"remote", "add", "origin", url_});
    std::string revision = "FETCH_HEAD";
    const Captured shallow = git({"fetch", "--quiet", "--depth=1", "origin", ref});
    if (shallow.status != 0) {
      // No server can be asked for a shortened commit, and some not for a whole one.
      if (!is_hex(ref)) fail(shallow);
      must({"fetch", "--quiet", "--tags", "origin"});
      revision = ref;
    }
    must({"checkout", "--quiet", "--detach", revision});
    if (exists(status_of(folder_ / ".gitmodules")))
      must({"submodule", "--quiet", "update", "--init", "--recursive"});
    return std::string(trim(must({"rev-parse", "HEAD"})));
  }

 private:
  Captured git(const Strings& arguments) const {
    // A hook of the user's may have started us, with variables that name the user's repository.
    Command command{
        {needed_program("env"), "-u", "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE",
         needed_program("git"), "-C", folder_, "-c", "core.hooksPath=/dev/null"},
        {"GIT_TERMINAL_PROMPT=0"}};
    append(command.words, arguments);
    return capture(command, kFetchLimit);
  }

  std::string must(const Strings& arguments) const {
    const Captured answer = git(arguments);
    if (answer.status != 0) fail(answer);
    return answer.out;
  }

  [[noreturn]] void fail(const Captured& answer) const {
    throw Failure(fmt::format(
        "{} could not be fetched; check the URL and the ref, and that 'git clone' works without "
        "asking for a password. git said: {}",
        url_, last_lines(answer.err)));
  }

  std::string url_;
  Path folder_;
};

}  // namespace

PackageFiles PackageFiles::gather(const profiles::Package& package,
                                  const std::string& locked_commit, const Path& scratch) {
  PackageFiles result{.archive = scratch / "source.tar"};
  Path root = package.location;
  if (package.origin == profiles::Package::Origin::git) {
    if (!is_hex(locked_commit))
      throw UsageError("the lock's commit is damaged; run 'mcp-box lock --update'");
    say("fetching " + package.location);
    const Path checkout = follow_links(scratch).end / "checkout";
    const std::string ref = locked_commit.empty() ? package.ref : locked_commit;
    result.commit = Checkout(package.location, checkout).fetch(ref.empty() ? "HEAD" : ref);
    root = follow_links(checkout / package.subdirectory).end;
    if (!is_within(root, checkout))
      throw Failure(
          fmt::format("{} is a link that leads out of the repository", package.subdirectory));
  }
  std::string names;
  for (const std::string& file : profiles::PackageFolder::read(root, package.runtime()).files)
    names += "./" + file + '\0';
  replace_file(scratch / "source.list", names);
  Command pack{{needed_program("tar"), "-cf", result.archive, "-C", root, "--no-recursion",
                "--null", "-T", scratch / "source.list"},
               {"TAR_OPTIONS=", "COPYFILE_DISABLE=1"}};
  // Without that variable and this option, a Mac's tar adds each file's extended attributes.
  if (kIsMacOs) pack.words.emplace_back("--no-xattrs");
  const Captured packed = capture(pack, kFetchLimit);
  if (packed.status != 0)
    throw Failure(fmt::format("can't copy {}: {}", root.string(), last_lines(packed.err)));
  return result;
}

}  // namespace box::launcher
