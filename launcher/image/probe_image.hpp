#pragma once

#include "launcher/docker/engine_facts.hpp"
#include "launcher/image/image.hpp"

namespace box::launcher {

// An image that holds only our init, started so that it reports on its box. It needs no registry,
// and is removed with this. Blocks; throws a Failure.
class ProbeImage {
 public:
  ProbeImage(const Engine& engine, const EngineFacts& facts);
  ProbeImage(const ProbeImage&) = delete;
  ProbeImage& operator=(const ProbeImage&) = delete;
  ~ProbeImage();

  const std::string& name() const { return name_; }

 private:
  const Engine& engine_;
  std::string name_;
};

}  // namespace box::launcher
