#pragma once

#include <string>

#include "base/text/text.hpp"
#include "profiles/environment.hpp"
#include "profiles/package.hpp"

namespace box::profiles {

// Keeps in the state folder what the user chose for a package's images in a terminal. A client
// starts `run` without `build`'s options and without the shell's variables. Without this record it
// would look for another image, and build that from the public registry.
class BuildChoices {
 public:
  // Throws a Failure if the record is damaged.
  explicit BuildChoices(const Package& package);

  // Returns the base from `build --base`, or else the one in the user's settings, or else "".
  std::string base() const;
  // Returns this process's variables, on top of the remembered ones.
  Environment environment() const;
  // Returns the names of the remembered variables that this process does not have.
  Strings recalled_variables() const;

  // An empty base forgets the choice.
  void remember_base(const std::string& base);
  // Keeps the variables that now decide the package's source, without their credentials.
  void remember_variables();

 private:
  void save() const;

  Package package_;
  Path file_;
  std::string base_;
  Environment remembered_;
};

}  // namespace box::profiles
