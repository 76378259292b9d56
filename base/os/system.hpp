#pragma once

// These say what this build can do on its system. CMake sets MCP_BOX_PORTABLE on every system but
// Linux, and on Linux when asked, to test there what the other systems run.
namespace box {

#ifdef MCP_BOX_PORTABLE
inline constexpr bool kIsPortableBuild = true;
#else
inline constexpr bool kIsPortableBuild = false;
#endif

// Returns false where containers never run on the same kernel as mcp-box.
constexpr bool can_pass_descriptors_to_containers() {
  return !kIsPortableBuild;
}

}  // namespace box
