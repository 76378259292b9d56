#include "proxy/gate/name_table.hpp"

namespace box::proxy {
namespace {

constexpr uint32_t kFirstAddress = 0x7F400001;  // 127.64.0.1
constexpr uint32_t kAddresses = 1U << 23U;

}  // namespace

uint32_t NameTable::address_of(const std::string& name) {
  if (const auto known = addresses_.find(name); known != addresses_.end()) return known->second;
  if (names_.size() == kMaxNames) {
    addresses_.erase(names_.front());
    names_.pop_front();
    ++forgotten_;
  }
  const uint32_t address =
      kFirstAddress + (forgotten_ + static_cast<uint32_t>(names_.size())) % kAddresses;
  names_.push_back(name);
  addresses_.emplace(name, address);
  return address;
}

const std::string* NameTable::name_at(uint32_t address) const {
  const uint32_t index = (address - kFirstAddress - forgotten_) % kAddresses;
  return address - kFirstAddress < kAddresses && index < names_.size() ? &names_[index] : nullptr;
}

}  // namespace box::proxy
