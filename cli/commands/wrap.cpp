#include <fmt/format.h>

#include <set>

#include "audit/write/redaction.hpp"
#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/file_swap.hpp"
#include "base/os/paths.hpp"
#include "base/text/diff.hpp"
#include "base/text/masker.hpp"
#include "base/text/terminal.hpp"
#include "cli/commands/build.hpp"
#include "clients/files/entry_edits.hpp"
#include "clients/wrap/boxed_entry.hpp"
#include "clients/wrap/wrap_record.hpp"
#include "config/client_table.hpp"

namespace box::cli {
namespace {

std::vector<Path> files_to_wrap(const Invocation& given) {
  const auto named = given.options.one("client");
  if (named) config::client_named(*named);
  if (!given.operands.empty()) return {tidy(user_path(given.operands[0], "FILE"))};
  std::vector<Path> files;
  std::set<Path> seen;
  Strings tried;
  Strings installed;
  for (const config::Client& client : config::supported_clients()) {
    if (named.value_or(std::string(client.name)) != client.name) continue;
    for (const Path& file : client.files()) {
      std::error_code ignored;
      if (!has(tried, file.native())) tried.push_back(file);
      if (!std::filesystem::exists(file, ignored) || !seen.insert(follow_links(file).end).second)
        continue;
      if (named || !config::project_folder_of(file).empty()) files.push_back(file);
      if (!has(installed, client.name)) installed.emplace_back(client.name);
    }
  }
  if (!files.empty()) return files;
  if (named)
    throw UsageError(fmt::format("{} has no config file; name yours. Looked for: {}", *named,
                                 join(tried, ", ")));
  throw UsageError(installed.empty()
                       ? "there is no client's config in this folder or your home; name a FILE"
                       : "there is no client's config in this folder; name a FILE, or add --client "
                         "with one of yours: " +
                             join(installed, ", "));
}

// A diff gets pasted into chats and tickets, so the values that look secret are masked in it.
void add_secrets_of(const clients::ClientEntry& entry, Masker& masker) {
  const auto add = [&](const std::string& name, const std::string& value) {
    if (clients::looks_secret(name, value) && !value.starts_with("${") &&
        !value.starts_with("--") && !entry.env.contains(value))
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

// One file, and the changes that are asked for.
class Rewrite {
 public:
  explicit Rewrite(const Path& path)
      : path_(path),
        real_path_(follow_links(path).end),
        before_(read(path), path),
        after_(before_),
        record_(real_path_) {}

  // `unbuilt` are the servers whose images could not be made.
  void wrap(const Strings& unbuilt) {
    const Path project = config::project_folder_of(path_);
    change_each([&](const clients::ClientEntry& entry, clients::EntryEdits& edits) {
      if (clients::is_boxed(entry)) throw UsageError("it is in a box already");
      const clients::Boxed boxed = clients::box_entry(entry, project, [](Strings words) {
        return parse_invocation(run_command(), std::move(words));
      });
      if (has(unbuilt, boxed.run.operands[0])) throw UsageError("its image could not be made");
      edits.change(entry, [&](clients::ClientFile& file) {
        record_.wrap(file, entry, boxed.entry, boxed.own_count);
      });
      runs_.push_back(boxed.run);
      report(entry, "in a box, as " + boxed.run.operands[0]);
      for (const std::string& note : boxed.notes) report(entry, note);
    });
  }

  void undo() {
    change_each([&](const clients::ClientEntry& entry, clients::EntryEdits& edits) {
      if (!clients::is_boxed(entry)) return;
      if (!record_.knows(entry))
        throw UsageError("'mcp-box wrap' did not write it here, so what it was is not known");
      Strings dropped;
      edits.change(entry,
                   [&](clients::ClientFile& file) { dropped = record_.unwrap(file, entry); });
      report(entry, dropped.empty() ? "restored"
                                    : "restored, without the box's options that you added: " +
                                          shell_line(dropped));
    });
  }

  bool changes() const { return after_.text() != before_.text(); }
  const std::vector<Invocation>& runs() const { return runs_; }

  void show() const {
    if (changes()) print(fmt::format("--- {0}\n+++ {0}\n{1}", printable(path_.native()), diff()));
    for (const std::string& line : report_) say(line);
    if (!changes())
      say(fmt::format("nothing to change in {}{}", path_.string(),
                      before_.entries().empty() ? ", which names no server" : ""));
  }

  // The record is never behind the file, so a crash between the two loses no way back.
  void write(bool undoes) const {
    const Path backup = clients::keep_backup(real_path_, before_.text());
    for (const Invocation& run : runs_) remember_source_of(run.operands[0]);
    if (!undoes) record_.save();
    if (follow_links(path_).end != real_path_ ||
        !replace_if_unchanged(real_path_, before_.text(), after_.text(), backup))
      throw Failure(path_.string() + " has just changed, so it is left as it is; run this again");
    if (undoes) record_.save();
    say(fmt::format("wrote {}; restart the client. The old file is {}", path_.string(),
                    backup.string()));
  }

 private:
  static std::string read(const Path& path) {
    auto text = read_file(path);
    if (!text)
      throw UsageError(
          fmt::format("there is no file {}; --client NAME finds a client's", path.string()));
    return std::move(*text);
  }

  // An entry for which `change` throws a UsageError is left alone.
  template <typename Change>
  void change_each(const Change& change) {
    clients::EntryEdits edits(before_);
    for (const clients::ClientEntry& entry : before_.entries()) {
      try {
        change(entry, edits);
      } catch (const UsageError& reason) {
        report(entry, std::string("left alone: ") + reason.what());
      }
    }
    after_ = clients::ClientFile(edits.text(), path_);
  }

  void report(const clients::ClientEntry& entry, const std::string& text) {
    Masker masker;
    add_secrets_of(entry, masker);
    report_.push_back(audit::redact_text(masker.in_text(entry.name + ": " + text)));
  }

  std::string diff() const {
    Masker masker;
    for (const clients::ClientFile* file : {&before_, &after_}) {
      for (const clients::ClientEntry& entry : file->entries()) add_secrets_of(entry, masker);
    }
    return audit::redact_text(masker.in_text(line_diff(before_.text(), after_.text(), 2)));
  }

  Path path_;
  Path real_path_;
  clients::ClientFile before_;
  clients::ClientFile after_;
  clients::WrapRecord record_;
  std::vector<Invocation> runs_;
  Strings report_;
};

// Returns the servers whose images could not be made.
Strings build_images(const Path& file) {
  Rewrite trial(file);
  trial.wrap({});
  Strings unbuilt;
  for (const Invocation& run : trial.runs()) {
    try {
      build_image_of(run, {}, true);
    } catch (const Failure& failure) {
      say(failure.what());
      unbuilt.push_back(run.operands[0]);
    }
  }
  return unbuilt;
}

int wrap(const Invocation& given) {
  const bool undoes = given.options.has("undo");
  const bool writes = given.options.has("write");
  if (undoes && writes) throw UsageError("--write and --undo can't both hold; keep one");
  const std::vector<Path> files = files_to_wrap(given);
  for (const Path& file : files)
    Rewrite{file};  // One that is broken stops all, before any is changed.
  int status = 0;
  for (const Path& file : files) {
    // Before the file is read for good, as a build is slow and a client may write meanwhile.
    const Strings unbuilt =
        writes && !given.options.has("no-build") ? build_images(file) : Strings();
    if (!unbuilt.empty()) status = kFailureStatus;
    const Fd turn = writes || undoes ? clients::lock_wrap_records() : Fd();
    Rewrite rewrite(file);
    undoes ? rewrite.undo() : rewrite.wrap(unbuilt);
    rewrite.show();
    if (!rewrite.changes()) continue;
    if (!undoes && !config::project_folder_of(file).empty())
      say("these entries now have this machine's paths; a team shares an mcp-box.yaml and 'mcp-box "
          "serve' instead");
    writes || undoes ? rewrite.write(undoes) : say("nothing was written; add --write for that");
  }
  return status;
}

}  // namespace

Subcommand wrap_command() {
  return {.name = "wrap",
          .synopsis = "[FILE] [--write | --undo] [options]",
          .summary = "Put the servers in a client's config into sandboxes",
          .options = {{"client", "NAME",
                       "find this client's files, such as claude-code, cursor or vscode"},
                      {"write", "", "build the images and change the file, not only show the diff"},
                      {"no-build", "", "leave the images for each server's first start"},
                      {"undo", "", "restore the entries, and keep other edits"}},
          .max_operands = 1,
          .run = wrap};
}

}  // namespace box::cli
