#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "policy/argument_test.hpp"
#include "policy/glob.hpp"

namespace box::policy {

struct Rule {
  // Throws a UsageError.
  static Rule parse(const yaml::Node& node);
  json::Object describe() const;

  struct Rate {
    uint64_t calls = 0;
    Milliseconds period{};
    std::string typed;
  };

  std::string name;
  std::vector<Glob> tools;
  std::optional<ArgumentTest> test;
  std::optional<Rate> rate;  // With a test, only the calls that fire it count.
  bool asks = false;
};

}  // namespace box::policy
