#pragma once

#include <string>
#include <string_view>

// Web servers do not all read a URL's path in the same way. These functions give the readings that
// request rules are matched against.
namespace box::policy {

// Returns the normal form of RFC 3986: letters, digits and "-._~" are unescaped, other escapes are
// in upper case, and "." and ".." segments are resolved. `path` must begin with a slash.
std::string normal_path(std::string_view path);

// Returns a normal path as a lenient server reads it. An escaped slash and a backslash are slashes,
// several slashes are one, and a segment ends at a semicolon.
std::string lenient_path(std::string_view path);

// Returns true if some server could still find a "." or ".." segment, or a NUL, in a normal path.
bool is_disguised_path(std::string_view path);

}  // namespace box::policy
