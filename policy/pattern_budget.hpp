#pragma once

#include <cstddef>
#include <string_view>

namespace box::policy {

// Limits the memory that compiled patterns take. A few bytes of a regular expression can compile to
// megabytes, and a project file may be a stranger's. Each call throws a UsageError past the limit.
class PatternBudget {
 public:
  // A name with no wildcard is not compiled, and costs little.
  void add_name_pattern(std::string_view pattern);
  void add_path_pattern(std::string_view pattern);
  void add_regular_expression(std::string_view expression);

 private:
  void spend(size_t bytes);

  size_t spent_ = 0;
};

}  // namespace box::policy
