#include "clients/wrap/file_rewrite.hpp"

#include <fmt/format.h>

#include "audit/write/redaction.hpp"
#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/file_swap.hpp"
#include "base/os/paths.hpp"
#include "base/text/diff.hpp"
#include "base/text/masker.hpp"
#include "base/text/time.hpp"
#include "clients/wrap/boxed_entry.hpp"
#include "config/client_table.hpp"
#include "sandbox/plan/server_image.hpp"

namespace box::clients {
namespace {

ClientFile read_client_file(const Path& path) {
  auto text = read_file(path);
  if (!text)
    throw UsageError(
        fmt::format("there is no file {}; --client NAME finds a client's", path.string()));
  return {std::move(*text), path};
}

// A backup goes into the state folder, where no server or commit takes its secrets along.
Path keep_backup(const Path& client_file, std::string_view text) {
  const std::string time = replace_all(format_timestamp(wall_time()), ":", "");
  Path backup = state_folder() / "backups" / (time + "-" + client_file.filename().string());
  make_private_folder(backup.parent_path());
  rewrite_file(backup, text);
  return backup;
}

// A diff gets pasted into chats and tickets, so the values that look secret are masked in it.
void add_secrets_of(const ClientEntry& entry, Masker& masker) {
  const auto add = [&](const std::string& name, const std::string& value) {
    if (audit::looks_secret(name, value) && !value.starts_with("${") && !value.starts_with("--") &&
        !entry.env.contains(value))
      masker.add(name, value);
  };
  for (const auto& [name, value] : entry.env) add(name, value);
  for (size_t at = 0; at < entry.args.size(); ++at) {
    const auto [name, value] = cut(entry.args[at], '=');
    add(std::string(name), std::string(value));
    if (at > 0 && entry.args[at - 1].starts_with("--") &&
        !has({"--secret", "--env", "--"}, entry.args[at - 1]))
      add(entry.args[at - 1], entry.args[at]);
  }
}

}  // namespace

FileRewrite::FileRewrite(const Path& path, bool will_write)
    : lock_(will_write ? WrapRecord::lock() : Fd()),
      real_path_(follow_links(path).end),
      before_(read_client_file(path)),
      after_(before_),
      record_(real_path_) {}

Strings FileRewrite::build_images(const Path& path, const launcher::BackendFactory& backends) {
  FileRewrite trial(path);
  trial.wrap();
  Strings unbuilt;
  for (const config::Invocation& run : trial.runs_) {
    try {
      sandbox::build_image_of(run, {.only_if_missing = true}, backends);
    } catch (const Failure& failure) {
      say(failure.what());
      unbuilt.push_back(run.operands[0]);
    }
  }
  return unbuilt;
}

void FileRewrite::wrap(const Strings& unbuilt) {
  const Path project = config::project_folder_of(before_.path());
  change_each([&](const ClientEntry& entry, EntryEdits& edits) {
    const BoxedEntry boxed = box_entry(entry, project);
    if (has(unbuilt, boxed.run.operands[0])) throw UsageError("its image could not be made");
    edits.change(entry, [&](ClientFile& file) {
      record_.wrap(file, entry, boxed.entry, boxed.server_arg_count);
    });
    runs_.push_back(boxed.run);
    add_to_report(entry, "in a box, as " + boxed.run.operands[0]);
    for (const std::string& note : boxed.notes) add_to_report(entry, note);
  });
}

void FileRewrite::undo() {
  undoes_ = true;
  change_each([&](const ClientEntry& entry, EntryEdits& edits) {
    if (!is_boxed(entry)) return;
    if (!record_.knows(entry))
      throw UsageError("'mcp-box wrap' did not write it here, so what it was is not known");
    Strings dropped;
    edits.change(entry, [&](ClientFile& file) { dropped = record_.unwrap(file, entry); });
    add_to_report(entry, dropped.empty() ? "restored"
                                         : "restored, without the box's options that you added: " +
                                               shell_line(dropped));
  });
}

// An entry for which `change` throws a UsageError is left alone.
void FileRewrite::change_each(const std::function<void(const ClientEntry&, EntryEdits&)>& change) {
  EntryEdits edits(before_);
  for (const ClientEntry& entry : ClientEntry::all_in(before_)) {
    try {
      change(entry, edits);
    } catch (const UsageError& reason) {
      add_to_report(entry, std::string("left alone: ") + reason.what());
    }
  }
  after_ = ClientFile(edits.text(), before_.path());
}

void FileRewrite::add_to_report(const ClientEntry& entry, const std::string& text) {
  Masker masker;
  add_secrets_of(entry, masker);
  report_.push_back(audit::redact_text(masker.in_text(entry.name + ": " + text)));
}

std::string FileRewrite::diff() const {
  Masker masker;
  for (const ClientFile* file : {&before_, &after_}) {
    for (const ClientEntry& entry : ClientEntry::all_in(*file)) add_secrets_of(entry, masker);
  }
  return audit::redact_text(masker.in_text(line_diff(before_.text(), after_.text(), 2)));
}

// The record covers every boxed entry at each moment, so that undo works after a crash.
Path FileRewrite::write() const {
  Path backup = keep_backup(real_path_, before_.text());
  for (const config::Invocation& run : runs_) sandbox::remember_source_of(run.operands[0]);
  if (!undoes_) record_.save();
  if (follow_links(before_.path()).end != real_path_ ||
      !replace_if_unchanged(real_path_, before_.text(), after_.text(), backup))
    throw Failure(before_.path().string() +
                  " has just changed, so it is left as it is; run this again");
  if (undoes_) record_.save();
  return backup;
}

}  // namespace box::clients
