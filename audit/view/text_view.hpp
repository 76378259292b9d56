#pragma once

#include <string>
#include <vector>

#include "audit/view/row.hpp"

namespace box::audit {

// Lays rows out in columns, which widen as longer names appear.
class TextView {
 public:
  // `columns` is the terminal's width, or 0 if there is no width to fit.
  TextView(size_t columns, bool colour) : columns_(columns), colour_(colour) {}

  std::string render(const std::vector<Row>& rows);

 private:
  std::string render(const Row& row) const;

  size_t columns_;
  bool colour_;
  size_t sandbox_width_ = 0;
  size_t what_width_ = 12;
  size_t remark_width_ = 7;
};

}  // namespace box::audit
