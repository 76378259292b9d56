#include "proxy/gate/name_table.hpp"

#include "proxy/gate/box_messages.hpp"

namespace box::proxy {

uint32_t NameTable::address_of(const std::string& name) {
  if (const auto known = addresses_.find(name); known != addresses_.end()) return known->second;
  if (names_.size() == kMaxNames) {
    addresses_.erase(names_.front());
    names_.pop_front();
    ++forgotten_;
  }
  const uint32_t address =
      kFirstNameAddress + (forgotten_ + static_cast<uint32_t>(names_.size())) % kNameAddresses;
  names_.push_back(name);
  addresses_.emplace(name, address);
  return address;
}

const std::string* NameTable::name_at(uint32_t address) const {
  const uint32_t index = (address - kFirstNameAddress - forgotten_) % kNameAddresses;
  return address - kFirstNameAddress < kNameAddresses && index < names_.size() ? &names_[index]
                                                                               : nullptr;
}

}  // namespace box::proxy
