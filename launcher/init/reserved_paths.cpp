#include "launcher/init/reserved_paths.hpp"

#include <strings.h>

#include <array>
#include <climits>
#include <cstdlib>

namespace box::init {
namespace {

// An image may have a link on the way to a mount, as from /home to /var/home.
std::string with_real_folder(const std::string& path) {
  std::array<char, PATH_MAX> real{};
  for (size_t end = path.rfind('/'); end != 0 && end != std::string::npos;
       end = path.rfind('/', end - 1)) {
    if (realpath(path.substr(0, end).c_str(), real.data()) != nullptr)
      return real.data() + path.substr(end);
  }
  return path;
}

bool is_within(const std::string& inner, const std::string& outer) {
  return inner.size() >= outer.size() &&
         (inner.size() == outer.size() || inner[outer.size()] == '/') &&
         strncasecmp(inner.c_str(), outer.c_str(), outer.size()) == 0;
}

}  // namespace

void ReservedPaths::add(const std::string& path) {
  paths_.push_back(with_real_folder(path));
}

ReservedPaths::Relation ReservedPaths::relation_of(const std::string& path) const {
  Relation relation = Relation::apart;
  for (const std::string& reserved : paths_) {
    if (is_within(path, reserved)) return Relation::within;
    if (is_within(reserved, path)) relation = Relation::above;
  }
  return relation;
}

}  // namespace box::init
