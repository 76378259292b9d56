#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "policy/pins.hpp"

namespace box::config {

// One server's pins in one place, which several sandboxes may share at once.
class PinFile final : public policy::PinStore {
 public:
  struct Owner {
    std::string server;  // With no version.
    std::string name;
    std::string workspace;
    std::string project;
  };

  PinFile(const std::string& key, Owner owner);
  // Those that can be read.
  static std::vector<PinFile> all();

  void update(const std::function<void(policy::Pins&)>& change) override;
  const Owner& owner() const { return owner_; }

 private:
  Path path_;
  Owner owner_;
};

}  // namespace box::config
