#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "clients/files/entry_edits.hpp"
#include "clients/wrap/entry_proof.hpp"
#include "clients/wrap/wrap_record.hpp"

namespace box::clients {

// Says what became of one entry.
struct EntryReport {
  enum class State { boxed, left_alone, failed, restored };

  std::string name;
  State state = State::boxed;
  std::string outcome;               // This is a phrase such as "left alone: it has no command".
  std::optional<size_t> tool_count;  // This is set if the server listed its tools in the box.
  Strings reach;
  Strings keys;
  Strings notes;
  bool is_disabled = false;  // The client does not start it, so neither does `wrap`.
};

// Carries out `mcp-box wrap` on one client file. Call wrap() or undo() once, show the result, and
// then write() it.
class FileRewrite {
 public:
  // Reads the file and its record, and throws if either is unusable. With `will_write`, it first
  // waits for any other `wrap` that writes, and keeps those out for as long as it lives.
  explicit FileRewrite(const Path& path, bool will_write = false);

  // Starts each entry that wrap() would box. It blocks.
  std::vector<EntryProof> prove(const WrapContext& context,
                                const launcher::BackendFactory& backends,
                                const Starter& start) const;

  // Puts each entry that allows it into a box. With `proofs`, it takes only those that passed.
  void wrap(const WrapContext& context, const std::vector<EntryProof>* proofs = nullptr);
  // Restores each entry that was wrapped, and keeps the edits that were made since.
  void undo();

  bool has_entries() const { return !ClientEntry::all_in(before_).empty(); }
  bool has_changes() const { return after_.text() != before_.text(); }
  // Returns true if wrap() has put the path of this machine's mcp-box or home into the file.
  bool names_this_machine() const;
  // These two mask what looks secret.
  std::string diff() const;
  const std::vector<EntryReport>& report() const { return report_; }

  // Replaces the file, and returns the path of its backup. Throws a Failure if the file has changed
  // since it was read.
  Path write() const;

 private:
  void change_each(const std::function<void(const ClientEntry&, EntryEdits&)>& change);
  void add_to_report(const ClientEntry& entry, EntryReport report);

  Fd lock_;
  Path real_path_;
  ClientFile before_;
  ClientFile after_;
  WrapRecord record_;
  bool undoes_ = false;
  std::vector<BoxedEntry> boxed_;
  std::vector<EntryReport> report_;
};

}  // namespace box::clients
