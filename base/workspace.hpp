#pragma once

namespace box {

// The workspace has this path inside every container, and so in policies and audit records.
inline constexpr const char* kWorkspace = "/workspace";

}  // namespace box
