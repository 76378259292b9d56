#pragma once

#include <string>
#include <vector>

namespace box::init {

// Holds the protected paths, as the box sees them. The server may make nothing at or under one.
class ReservedPaths {
 public:
  enum class Relation {
    apart,
    above,  // A reserved path leads through this one.
    within,
  };

  // Takes an absolute path, whose last parts may be missing.
  void add(const std::string& path);
  bool empty() const { return paths_.empty(); }

  // Takes a path with no link in it. Case is ignored, since some file systems ignore it.
  Relation relation_of(const std::string& path) const;

 private:
  std::vector<std::string> paths_;
};

}  // namespace box::init
