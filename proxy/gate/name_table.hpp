#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>

namespace box::proxy {

// Gives each name a loopback address of its own, by which its connections are known. It forgets the
// oldest beyond kMaxNames; their addresses then stand for nothing, not for another name.
class NameTable {
 public:
  static constexpr size_t kMaxNames = 4096;

  uint32_t address_of(const std::string& name);
  // Returns null if the address stands for no name.
  const std::string* name_at(uint32_t address) const;

 private:
  std::deque<std::string> names_;
  std::unordered_map<std::string, uint32_t> addresses_;
  uint32_t forgotten_ = 0;
};

}  // namespace box::proxy
