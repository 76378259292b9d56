#pragma once

#include <optional>
#include <string>
#include <string_view>

// These recognise what looks like a credential, though nobody declared it a secret.
namespace box::audit {

// Masks well-known kinds of token, values after a credential's key or flag, and passwords in URLs.
std::string redact_text(std::string_view text);

// Masks the same in valid JSON, and also values under keys such as `password`. Returns nothing if
// there was nothing to mask.
std::optional<std::string> redact_json(std::string_view json);

// Returns true if an environment variable seems to hold a secret, by its name or by its value.
bool looks_secret(const std::string& name, const std::string& value);

}  // namespace box::audit
