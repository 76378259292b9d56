#include "config/owner.hpp"

#include "base/text/digest.hpp"
#include "base/text/text.hpp"

namespace box::config {

std::string Owner::key() const {
  return name + "-" + sha256_hex(join({place(), name, server}, "\n")).substr(0, 16);
}

}  // namespace box::config
