#include "launcher/docker/image_copy.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/programs.hpp"
#include "base/text/excerpt.hpp"
#include "base/text/units.hpp"
#include "launcher/docker/diagnosis.hpp"
#include "launcher/docker/run_command.hpp"
#include "launcher/init/protocol.hpp"

namespace box::launcher {
namespace {

// The box's user must be able to read the copy, and we to remove it. No link is followed.
void make_plain_and_readable(const Path& path) {
  const auto status = std::filesystem::symlink_status(path);
  if (is_symlink(status)) return;
  if (!is_directory(status) && !is_regular_file(status)) {
    std::filesystem::remove(path);
    return;
  }
  using std::filesystem::perms;
  const bool executes = is_directory(status) || (status.permissions() & perms(0111)) != perms::none;
  std::filesystem::permissions(path, perms(executes ? 0755 : 0644));
  if (!is_directory(status)) return;
  for (const auto& entry : std::filesystem::directory_iterator(path))
    make_plain_and_readable(entry);
}

// Docker's CLI can't unpack a folder that its owner may not write, unless it is root, so tar does
// that. Returns the problem, or "".
std::string copy_folder(const CopySource& source, const std::string& folder, const Path& copy) {
  make_private_folder(copy);
  const Path archive = copy.string() + ".tar";
  const Captured saved = save_folder(source.engine, source.container, folder + "/", archive);
  // PATH may have a folder of the workspace, such as an activated environment's.
  const char* tar = is_program("/bin/tar") ? "/bin/tar" : "/usr/bin/tar";
  const Captured answer =
      saved.status != 0
          ? saved
          : capture({{tar, "-xf", archive, "-C", copy, "--strip-components=1", "--no-same-owner"}},
                    kWorkLimit);
  std::filesystem::remove(archive);
  if (answer.status == 0 || says_path_is_missing(saved)) return "";
  return fmt::format("--writable: can't copy {}; name a folder of the image. The cause was: {}",
                     folder, last_lines(answer.err));
}

std::string uid_of_user(const CopySource& source, const Path& scratch_file) {
  const std::string name(cut(source.user, ':').first);
  if (name.empty() || parse_count(name)) return std::to_string(parse_count(name).value_or(0));
  capture({{source.engine, "cp", "--follow-link", source.container + ":/etc/passwd", scratch_file}},
          kQueryLimit);
  if (!is_regular_file(std::filesystem::symlink_status(scratch_file))) return "0";
  for (const std::string& line : split(read_file(scratch_file).value_or(""), '\n')) {
    const Strings fields = split(line, ':');
    if (fields.size() > 2 && fields[0] == name)
      return std::to_string(parse_count(fields[2]).value_or(0));
  }
  return "0";
}

}  // namespace

Captured save_folder(const std::string& engine, const std::string& container,
                     const std::string& folder, const Path& archive) {
  const Path errors = archive.string() + ".errors";
  const int status = run_to_end(Engine(engine).command({"cp", container + ":" + folder, "-"}),
                                {Child::kNothing, open_file(archive, O_WRONLY | O_CREAT).get(),
                                 open_file(errors, O_WRONLY | O_CREAT).get()});
  Captured saved{.status = status, .err = read_file(errors).value_or("")};
  std::filesystem::remove(errors);
  return saved;
}

std::string copy_from_image(const CopySource& source, const Strings& folders,
                            const Path& container_folder) {
  const Path copies = container_folder / Path(init::kCopies).filename();
  output_of(
      capture({{source.engine, "create", "--pull", "never", "--name", source.container, "--label",
                owner_label(), "--network", "none", source.image, "never-started"}},
              kWorkLimit));
  std::string problem;
  for (size_t at = 0; at < folders.size() && problem.empty(); ++at) {
    problem = copy_folder(source, folders[at], copies / std::to_string(at));
  }
  std::string uid = uid_of_user(source, container_folder / "image-passwd");
  output_of(capture({{source.engine, "rm", "--force", "--volumes", source.container}}, kWorkLimit));
  make_plain_and_readable(copies);
  if (!problem.empty()) throw Failure(problem);
  return uid;
}

}  // namespace box::launcher
