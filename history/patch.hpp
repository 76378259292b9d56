#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "history/store.hpp"

namespace box::history {

// Shows one change in the format of `git diff`.
struct Patch {
  // With `for_terminal`, every invisible character is shown as an escape. Otherwise only control
  // characters are, so that `git apply` takes the patch of any ordinary text.
  static Patch of(Store& store, const Change& change, bool for_terminal);

  std::string text;
  size_t added_lines = 0;
  size_t removed_lines = 0;
  // This says why lines were not counted, or is empty: "binary", "not kept" or "folder".
  std::string_view remark;
};

}  // namespace box::history
