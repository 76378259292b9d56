#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "audit/write/sink.hpp"
#include "base/json/scanner.hpp"

namespace box::fuzz {

// Each target defines this.
void run(std::string_view input);

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken: %s\n", promise);
  std::abort();
}

// Keeps nothing, and checks that each record is JSON.
class CheckedLog : public audit::Sink {
 public:
  uint64_t append(std::string_view event, std::string_view members) override {
    require(json::parse("{" + std::string(members) + "}").is_object() && is_valid_utf8(members),
            "a record is JSON in UTF-8");
    unflushed_calls += event == "call" ? 1 : 0;
    return ++count_;
  }
  std::optional<std::string> flush() override {
    written_calls += std::exchange(unflushed_calls, 0);
    return std::nullopt;
  }

  size_t unflushed_calls = 0;
  size_t written_calls = 0;

 private:
  uint64_t count_ = 0;
};

}  // namespace box::fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers): a target is one file.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  box::fuzz::run({reinterpret_cast<const char*>(data), size});
  return 0;
}
