#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "audit/read/overview.hpp"
#include "launcher/backend.hpp"

// These find out what `list`, `ps` and `inspect` show. They change nothing.
namespace box::sandbox {

// Returns "built", "outdated", "not built", or "unknown" if the engine's images are not known.
std::string image_state(const std::string& image, const std::optional<Strings>& images);

// Returns a row for each live sandbox, or for all, the newest first. Only the rows are kept in
// memory, as the records are far larger.
std::vector<Strings> list_sandboxes(bool all,
                                    const std::function<Strings(const audit::Overview&)>& row_of);

// A sandbox as its log describes it, and its container as the engine does.
struct Inspection {
  audit::Overview run;
  std::vector<launcher::Protection> protections;  // This is empty unless it has a container now.
};

// `typed` is an id, a name or a prefix. Throws an Error if there is no such sandbox.
Inspection inspect_sandbox(const std::string& typed, const launcher::BackendFactory& backends);

}  // namespace box::sandbox
