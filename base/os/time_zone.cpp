#include "base/os/time_zone.hpp"

#include <unistd.h>

#include "base/os/paths.hpp"
#include "base/text/text.hpp"

namespace box {

std::string local_time_zone() {
  std::string zone = environment("TZ");
  if (zone.starts_with(':')) zone.erase(0, 1);
  if (zone.empty()) zone = "/etc/localtime";
  if (zone.starts_with('/')) {
    constexpr std::string_view kBeforeName = "zoneinfo/";
    std::error_code no_link;
    if (!contains(zone, kBeforeName)) zone = std::filesystem::read_symlink(zone, no_link);
    const size_t at = zone.rfind(kBeforeName);
    zone = at == std::string::npos ? "" : zone.substr(at + kBeforeName.size());
  }
  // Some systems copy the zone's file, and keep its name here.
  if (zone.empty() && ::access("/etc/timezone", R_OK) == 0)
    zone = trim(read_file("/etc/timezone").value_or(""));
  return has({"UTC", "Etc/UTC"}, zone) ? "" : zone;
}

}  // namespace box
