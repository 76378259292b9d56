#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "clients/files/entry_edits.hpp"
#include "clients/wrap/wrap_record.hpp"
#include "config/invocation.hpp"
#include "launcher/backend.hpp"

namespace box::clients {

// Carries out `mcp-box wrap` on one client file. Call wrap() or undo() once, show the result, and
// then write() it.
class FileRewrite {
 public:
  // Reads the file and its record, and throws if either is unusable. With `will_write`, it first
  // waits for any other `wrap` that writes, and keeps those out for as long as it lives.
  explicit FileRewrite(const Path& path, bool will_write = false);

  // Makes the missing images of the servers that wrap() would box. It blocks, tells the user of
  // each failure, and returns those servers.
  static Strings build_images(const Path& path, const launcher::BackendFactory& backends);

  // Puts each entry that allows it into a box, except those whose server is in `unbuilt`.
  void wrap(const Strings& unbuilt = {});
  // Restores each entry that was wrapped, and keeps the edits that were made since.
  void undo();

  bool has_entries() const { return !ClientEntry::all_in(before_).empty(); }
  bool has_changes() const { return after_.text() != before_.text(); }
  // These two mask what looks secret. The report says what became of each entry, and why.
  std::string diff() const;
  const Strings& report() const { return report_; }

  // Replaces the file, and returns the path of its backup. Throws a Failure if the file has changed
  // since it was read.
  Path write() const;

 private:
  void change_each(const std::function<void(const ClientEntry&, EntryEdits&)>& change);
  void add_to_report(const ClientEntry& entry, const std::string& text);

  Fd lock_;
  Path real_path_;
  ClientFile before_;
  ClientFile after_;
  WrapRecord record_;
  bool undoes_ = false;
  std::vector<config::Invocation> runs_;  // There is one for each entry that was boxed.
  Strings report_;
};

}  // namespace box::clients
