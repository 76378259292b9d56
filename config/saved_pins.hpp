#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/loop/loop.hpp"
#include "config/pin_file.hpp"

namespace box::config {

// Keeps a running sandbox's pins in their file. The writing is done off the loop, so that neither a
// slow disk nor another process that holds the lock can delay a message.
class SavedPins final : public policy::PinStore {
 public:
  using Warn = std::function<void(const std::string&)>;
  // This may change the accepted definitions each time they are read. The file stays as it is.
  using Upgrade = std::function<void(policy::Offer&)>;

  SavedPins(Loop& loop, PinFile file, Warn warn, Upgrade upgrade);
  SavedPins(const SavedPins&) = delete;
  SavedPins& operator=(const SavedPins&) = delete;
  // Unsaved pins are still written before the loop ends.
  ~SavedPins() override;

  void refresh() override;
  void save() override;

 private:
  struct Write;

  void read_if_changed();
  void load_upgraded(policy::Pins stored);
  void finish_write();

  Loop& loop_;
  PinFile file_;
  Warn warn_;
  Upgrade upgrade_;
  std::string fingerprint_;  // The file had this fingerprint when it was last read.
  std::string read_error_;   // This says why that fingerprint could not be read.
  std::string write_error_;
  std::optional<Instant> lock_deadline_;
  Instant next_rewrite_;          // Until then, only newly accepted pins are written.
  std::shared_ptr<Write> write_;  // This is null unless a write is under way.
  std::optional<Job> job_;
  Timer retry_;
};

}  // namespace box::config
