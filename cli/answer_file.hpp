#pragma once

#include <map>

#include "cli/plan.hpp"
#include "proxy/recollection.hpp"

namespace box::cli {

// The openings and lists that a server has given when started as this plan starts it. The file is
// only a cache: one that can't be read or written costs a start.
class AnswerFile final : public proxy::AnswerStore {
 public:
  AnswerFile(const Plan& plan, bool bridged);

  bool exists() const;
  // Nothing is found until this is called, and then only what this very image said.
  void use_image(const std::string& id);

  std::optional<std::string> find(const std::string& key) override;
  void keep(const std::string& key, const std::string& answer) override;

 private:
  void load();

  Path path_;
  std::string image_;
  std::map<std::string, std::string> answers_;
};

}  // namespace box::cli
