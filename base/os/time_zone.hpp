#pragma once

#include <string>

namespace box {

inline constexpr const char* kZoneFolder = "/usr/share/zoneinfo";

// Returns this machine's time zone as TZ would hold it, such as Asia/Tokyo, or "" if it is UTC.
std::string local_time_zone();

}  // namespace box
