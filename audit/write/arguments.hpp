#pragma once

#include <cstddef>

#include "base/json/object.hpp"
#include "base/json/view.hpp"

namespace box::audit {

inline constexpr size_t kMaxArgumentBytes = size_t{64} << 10;

// Adds `arguments` to a record, and `cut` if they are too large to keep whole.
void add_arguments(json::Object& record, json::View arguments);

}  // namespace box::audit
