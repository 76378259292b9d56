#include "base/text/mount_text.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/paths.hpp"

namespace box {

MountText MountText::parse(std::string_view typed, const Path& folder) {
  std::string_view rest = typed;
  const bool writable = rest.ends_with(":rw");
  if (writable || rest.ends_with(":ro")) rest.remove_suffix(3);
  // SRC may hold colons. DST may too, but not in its last part, where one is a mistyped mode.
  const size_t colon = rest.rfind(":/");
  const std::string_view target = colon == std::string_view::npos ? "" : rest.substr(colon + 1);
  const std::string_view source = rest.substr(0, colon);
  const bool mistyped_mode =
      target.find(':', target.rfind('/')) != std::string_view::npos && source != target;
  if (target.empty() || mistyped_mode || target.find_first_of("\r\n") != std::string_view::npos) {
    throw UsageError(fmt::format(
        "--mount: '{}' is not SRC:DST, SRC:DST:ro or SRC:DST:rw, with an absolute DST", typed));
  }
  return {user_path_from(folder, source, "--mount"), std::string(target), !writable};
}

std::string MountText::str() const {
  return fmt::format("{}:{}:{}", source.string(), target, read_only ? "ro" : "rw");
}

}  // namespace box
