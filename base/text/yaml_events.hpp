#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "base/text/yaml_source.hpp"

namespace box::yaml {

inline constexpr size_t kMaxDepth = 64;
inline constexpr size_t kMaxValues = 500'000;

// Describes one step of a parse. A list or a map is followed by its contents, and then by an `end`.
struct Event {
  enum class Kind { scalar, alias, list, map, end };

  Kind kind = Kind::end;
  size_t line = 0;
  size_t last_line = 0;
  std::string text;      // This is a scalar's value, or the name that an alias refers to.
  std::string anchor;    // This is the name that the value is given with '&'.
  bool is_bare = false;  // The scalar has no quotes, tag, '|' or '>'.
  bool in_brackets = false;
};

// Checks the whole text, and throws a UsageError if it is broken or past a limit. Then it returns a
// function that gives the documents' events one after another, up to a last `end`.
std::function<Event()> read_events(Source& source);

}  // namespace box::yaml
