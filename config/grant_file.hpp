#pragma once

#include <functional>
#include <vector>

#include "base/os/files.hpp"
#include "base/text/text.hpp"
#include "config/owner.hpp"
#include "policy/grants.hpp"

namespace box::config {

// Reads and writes one owner's grants. The file lies in the state folder, which no box can write,
// and is replaced whole, so a reader needs no lock.
class GrantFile {
 public:
  static constexpr size_t kMaxGrants = 1000;

  explicit GrantFile(Owner owner);

  // Returns every grant file that can be read, and adds to `problems` for each of the others.
  static std::vector<GrantFile> all(Strings& problems);

  // A missing file holds none. Throws an Error if the file is damaged.
  policy::Grants read() const;
  // Applies the change to what is stored. This blocks while another process does the same.
  void update(const std::function<void(policy::Grants&)>& change) const;
  std::string fingerprint() const { return fingerprint_of(path_); }

  const Owner& owner() const { return owner_; }

 private:
  Owner owner_;
  Path path_;
};

}  // namespace box::config
