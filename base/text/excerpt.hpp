#pragma once

#include <string>
#include <string_view>

// These shorten a program's output to one line, for use in an error message.
namespace box {

// Returns the last few lines.
std::string last_lines(std::string_view output);

// Returns the last few lines or, if the last error's message is further up, that and the last line.
std::string error_lines(std::string_view output);

}  // namespace box
