#pragma once

#include <map>
#include <optional>

#include "base/loop/loop.hpp"
#include "proxy/conversation/reply_cache.hpp"
#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

// The openings and lists that a server has given when started as this plan starts it. The file is
// only a cache: one that can't be read or written costs a start.
class AnswerFile final : public proxy::AnswerStore {
 public:
  // Reads the file. All writing is done off the loop.
  AnswerFile(Loop& loop, const Plan& plan, bool bridged);
  AnswerFile(const AnswerFile&) = delete;
  AnswerFile& operator=(const AnswerFile&) = delete;
  ~AnswerFile() override;

  bool exists() const { return !stored_image_.empty(); }
  // Nothing is found until this is called, and then only what this very image said.
  void use_image(const std::string& id);

  std::optional<std::string> find(const std::string& key) override;
  void keep(const std::string& key, const std::string& answer) override;

 private:
  using Answers = std::map<std::string, std::string>;

  void save();

  Loop& loop_;
  Path path_;
  std::string stored_image_;  // The image that gave `answers_`.
  bool knows_image_ = false;
  Answers answers_;
  size_t bytes_ = 0;
  Answers unsaved_;
  std::optional<Job> saving_;
};

}  // namespace box::sandbox
