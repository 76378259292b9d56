#pragma once

#include <optional>
#include <string>
#include <string_view>

// Keeps what looks like a credential out of the log, though nobody declared it a secret.
namespace box::audit {

// Token shapes, values after a credential's key or flag, and passwords in URLs.
std::string redact_text(std::string_view text);

// Those, and values under keys such as `password`, in valid JSON. Nothing if there are none.
std::optional<std::string> redact_json(std::string_view json);

}  // namespace box::audit
