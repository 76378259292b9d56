#include "base/os/spelling.hpp"

#include <sys/stat.h>
#include <unistd.h>
#ifdef __APPLE__
#include <sys/attr.h>
#else
#include <sys/vfs.h>
#endif

#include <array>
#include <climits>
#include <cstdint>
#include <optional>
#include <string>

#include "base/text/case_fold.hpp"

namespace box {
namespace {

// Returns the first name in the folder that passes the test.
template <typename Test>
std::optional<std::string> find_listed_name(const Path& folder, const Test& test) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (std::string name = entry->path().filename(); test(name)) return name;
  }
  return std::nullopt;
}

bool is_listed(const Path& path) {
  const std::string wanted = path.filename();
  const auto is_it = [&](const std::string& name) { return name == wanted; };
  return find_listed_name(path.parent_path(), is_it).has_value();
}

bool can_be_found(const Path& path) {
  struct stat status {};
  return ::lstat(path.c_str(), &status) == 0;
}

// This changes only ASCII letters.
std::string in_other_case(std::string name) {
  for (char& c : name) {
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')) c = static_cast<char>(c ^ ('a' ^ 'A'));
  }
  return name;
}

Path listed_spelling(const Path& path) {
  const Path folder = path.parent_path();
  if (!can_be_found(folder / in_other_case(path.filename())) || is_listed(path)) return path;
  const std::string folded = fold_file_name(path.filename().native());
  const auto listed = find_listed_name(
      folder, [&](const std::string& name) { return fold_file_name(name) == folded; });
  return listed && can_be_found(path) ? folder / *listed : path;
}

}  // namespace

#ifdef __APPLE__

bool has_other_spellings(const Path& /*folder*/) {
  return true;
}

bool has_spellings_past_mounts(const Path& folder) {
  return ::pathconf(folder.c_str(), _PC_CASE_SENSITIVE) != 1;
}

Path stored_spelling(const Path& path) {
  // Folders such as /Users are also in the data volume, and no link shows that.
  std::error_code ignored;
  if (path.parent_path() == "/System/Volumes/Data" &&
      std::filesystem::equivalent(path, "/" / path.filename(), ignored))
    return stored_spelling("/" / path.filename());

  attrlist wanted{.bitmapcount = ATTR_BIT_MAP_COUNT, .commonattr = ATTR_CMN_NAME};
  struct {
    uint32_t size;
    attrreference_t name;
    std::array<char, PATH_MAX> text;
  } answer{};
  if (::getattrlist(path.c_str(), &wanted, &answer, sizeof answer, FSOPT_NOFOLLOW) != 0)
    return path;
  const std::string name(reinterpret_cast<const char*>(&answer.name) + answer.name.attr_dataoffset);
  // A hard link or the top of a volume may answer with quite another name.
  return fold_file_name(name) == fold_file_name(path.filename().native())
             ? path.parent_path() / name
             : listed_spelling(path);
}

#else

bool has_other_spellings(const Path& folder) {
  const auto sample =
      find_listed_name(folder, [](const std::string& name) { return in_other_case(name) != name; });
  if (!sample) return folder.has_relative_path() && has_other_spellings(folder.parent_path());
  const Path other = folder / in_other_case(*sample);
  return can_be_found(other) && !is_listed(other);
}

// A virtual machine's shared folders are of these two types, and so are WSL's drives.
bool has_spellings_past_mounts(const Path& folder) {
  constexpr long kFuse = 0x65735546;
  constexpr long kPlan9 = 0x01021997;
  struct statfs system {};
  return ::statfs(folder.c_str(), &system) == 0 &&
         (system.f_type == kFuse || system.f_type == kPlan9) && has_other_spellings(folder);
}

Path stored_spelling(const Path& path) {
  return listed_spelling(path);
}

#endif

}  // namespace box
