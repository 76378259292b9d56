#pragma once

#include <string>
#include <string_view>

namespace box::json {

// Appends a JSON string that is valid whatever the bytes, and safe to show in a terminal.
void append_quoted(std::string& out, std::string_view text);
std::string quote(std::string_view text);

// Returns how many bytes at the start are printable ASCII other than a backslash or `stop`.
size_t plain_size(std::string_view text, char stop);

// Returns \uXXXX, or a surrogate pair of those.
std::string unicode_escape(char32_t character);

// These take what stands between a string's quotes.
bool has_valid_escapes(std::string_view inside);
// Half a surrogate pair becomes U+FFFD.
void append_decoded(std::string& out, std::string_view inside);

// Appends a valid JSON value in a spelling that any reader takes and a terminal only displays: no
// raw unprintable characters, and U+FFFD for half a surrogate pair. Numbers stay as written.
void append_sanitized(std::string& out, std::string_view value);

}  // namespace box::json
