#include "audit/read/log_choice.hpp"

#include "base/error.hpp"
#include "base/os/paths.hpp"

namespace box::audit {

LogChoice LogChoice::of(const Store& store, const std::string& typed) {
  if (contains(typed, "/") || typed.ends_with(".jsonl")) {
    const Path file = user_path(typed, "logs");
    if (!std::filesystem::is_regular_file(file))
      throw UsageError(typed + " is not a file; name a log, or a sandbox's id");
    return {store, typed, {file}};
  }
  const Strings ids = typed.empty() ? store.ids() : Strings{store.resolve(typed)};
  return {store, typed, strings_of(ids, [&](const std::string& id) { return store.path_of(id); })};
}

}  // namespace box::audit
