#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/loop/loop.hpp"
#include "proxy/conversation/reply_cache.hpp"
#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

// Keeps the handshakes and lists that a server has given when started in one way. The file is only
// a cache: one that can't be read or written costs a start.
class ReplyFile final : public proxy::ReplyStore {
 public:
  // Reads the file. All writing is done off the loop. `spec` is the sandbox's own.
  ReplyFile(Loop& loop, const Plan& plan, const launcher::Spec& spec, bool bridged);
  ReplyFile(const ReplyFile&) = delete;
  ReplyFile& operator=(const ReplyFile&) = delete;
  ~ReplyFile() override;

  bool exists() const { return !stored_image_.empty(); }
  // Nothing is found until this is called, and then only what this very image said.
  void use_image(const std::string& id);

  std::optional<std::string> find(const std::string& key) override;
  void keep(const std::string& key, const std::string& entry) override;

 private:
  using Entries = std::map<std::string, std::string>;

  void save();

  Loop& loop_;
  Path path_;
  std::string stored_image_;  // The image with this id gave `entries_`.
  bool knows_image_ = false;
  Entries entries_;
  size_t bytes_ = 0;
  Entries unsaved_;
  std::optional<Job> saving_;
};

}  // namespace box::sandbox
