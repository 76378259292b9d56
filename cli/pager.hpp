#pragma once

#include <cstdio>

namespace box::cli {

// While this lives, stdout goes through the user's pager, if it is a terminal and there is one.
class Pager {
 public:
  Pager();
  Pager(const Pager&) = delete;
  Pager& operator=(const Pager&) = delete;
  // Waits for the user to leave the pager.
  ~Pager();

 private:
  std::FILE* pipe_ = nullptr;
};

}  // namespace box::cli
