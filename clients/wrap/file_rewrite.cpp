#include "clients/wrap/file_rewrite.hpp"

#include "clients/wrap/entry_keys.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "audit/write/redaction.hpp"
#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/file_swap.hpp"
#include "base/os/paths.hpp"
#include "base/os/programs.hpp"
#include "base/text/diff.hpp"
#include "base/text/masker.hpp"
#include "base/text/time.hpp"
#include "clients/wrap/boxed_entry.hpp"
#include "config/client_table.hpp"
#include "profiles/remote_url.hpp"
#include "sandbox/plan/server_image.hpp"

namespace box::clients {
namespace {

using State = EntryReport::State;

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

// Returns the values of --secret-for and --secret-in, which look like secrets and hold none.
Strings bindings_of(const ClientEntry& entry) {
  Strings bindings;
  for (size_t at = 1; is_boxed(entry) && at < entry.args.size() && entry.args[at] != "--"; ++at) {
    if (has({"--secret-for", "--secret-in"}, entry.args[at - 1]))
      bindings.push_back(entry.args[at]);
  }
  return bindings;
}

// A diff gets pasted into chats and tickets, so the values that look secret are masked in it.
void add_secrets_of(const ClientEntry& entry, Masker& masker) {
  const auto add = [&](const std::string& name, const std::string& value) {
    if (audit::looks_secret(name, value) && !value.starts_with("${") && !value.starts_with("--") &&
        !contains(value, "{secret:") && !entry.env.contains(value))
      masker.add(name, value);
  };
  for (const auto& [name, value] : entry.env) add(name, value);
  for (size_t at = 0; at < entry.args.size(); ++at) {
    if (has(bindings_of(entry), entry.args[at])) continue;
    const auto [name, value] = cut(entry.args[at], '=');
    // A URL is masked by the test that also moves it out of the arguments.
    if (!contains(name, "://")) add(std::string(name), std::string(value));
    if (at > 0 && entry.args[at - 1].starts_with("--") &&
        !has({"--secret", "--optional-secret", "--env", "--"}, entry.args[at - 1]))
      add(entry.args[at - 1], entry.args[at]);
  }
}

void add_path_and_query_of(const std::string& url, Masker& masker) {
  constexpr size_t kShortestKey = 20;
  const size_t host_end = url.find_first_of("/?", url.find("//") + 2);
  if (host_end == std::string::npos) return;
  const std::string rest = url.substr(host_end + 1);
  if (contains(rest, "=") || rest.size() >= kShortestKey) masker.add("url", rest);
}

// A remote server's key may be in any header, and in its URL's query or path.
void add_remote_secrets_of(const ClientEntry& entry, const Value& server, Masker& masker) {
  for (const Value& member : server.children) {
    if (lower(member.key).ends_with("headers")) {
      for (const Value& header : member.children) {
        if (!header.text.starts_with("${")) masker.add(header.key, header.text);
      }
    }
    if (lower(member.key).ends_with("url")) add_path_and_query_of(member.text, masker);
  }
  if (!contains(entry.command + join(entry.args, " "), "mcp-remote")) return;
  for (const std::string& arg : entry.args) {
    if (profiles::RemoteUrl::is_meant_by(arg) && !contains(arg, "{secret:"))
      add_path_and_query_of(arg, masker);
  }
}

// Some clients keep the command one level below the switch.
bool is_disabled(const ClientFile& file, const ClientEntry& entry) {
  Strings path = entry.key_path;
  if (path.back() != entry.name) path.pop_back();
  return file.serialized(path, "disabled") == "true" || file.serialized(path, "enabled") == "false";
}

// The word after --secret in our own advice is a variable's name, which must stay readable.
// So must the word before a secret's mention, which would be taken for the header's key,
// and each text of `spared`.
std::string without_credentials(const Masker& masker, const std::string& text,
                                const Strings& spared = {}) {
  Strings mentions{"Basic {secret:", "Bearer {secret:"};
  append(mentions, spared);
  for (const std::string& mention : mentions) {
    const size_t at = text.find(mention);
    if (at == std::string::npos) continue;
    return without_credentials(masker, text.substr(0, at), spared) + mention +
           without_credentials(masker, text.substr(at + mention.size()), spared);
  }
  constexpr std::string_view kAdvice = "add --secret ";
  const size_t at = text.find(kAdvice);
  if (at == std::string::npos || !is_made_of(text.substr(at + kAdvice.size()), "_"))
    return audit::redact_text(masker.in_text(text));
  return without_credentials(masker, text.substr(0, at)) + text.substr(at);
}

// With no `proofs`, the entry is taken on trust.
EntryProof proof_of(const ClientEntry& entry, const WrapContext& context,
                    const std::vector<EntryProof>* proofs) {
  if (proofs == nullptr) return {entry, box_entry(entry, context)};
  for (const EntryProof& proof : *proofs) {
    if (proof.is_for(entry)) return proof;
  }
  return {entry, box_entry(entry, context), "it changed while wrap was running; run this again"};
}

}  // namespace

FileRewrite::FileRewrite(const Path& path, bool will_write)
    : lock_(will_write ? WrapRecord::lock() : Fd()),
      real_path_(follow_links(path).end),
      before_(read_client_file(path)),
      after_(before_),
      record_(real_path_) {}

std::vector<EntryProof> FileRewrite::prove(const WrapContext& context,
                                           const launcher::BackendFactory& backends,
                                           const Starter& start) const {
  std::vector<EntryProof> proofs;
  for (const ClientEntry& entry : ClientEntry::all_in(before_)) {
    if (is_disabled(before_, entry)) continue;
    try {
      proofs.push_back(EntryProof::make(entry, box_entry(entry, context), backends, start));
    } catch (const UsageError&) {
      continue;  // wrap() reports why the entry is left alone.
    }
  }
  return proofs;
}

void FileRewrite::wrap(const WrapContext& context, const std::vector<EntryProof>* proofs) {
  change_each([&](const ClientEntry& entry, EntryEdits& edits) {
    const bool disabled = is_disabled(before_, entry);
    EntryProof proof = proof_of(entry, context, disabled ? nullptr : proofs);
    if (disabled) proof.boxed.notes.emplace_back("it is disabled, so wrap does not try it");
    if (!proof.failure.empty()) {
      Strings notes{proof.failure, "to box it anyway and adjust it by hand, add --no-build"};
      append(notes, proof.boxed.notes);
      return add_to_report(
          entry,
          {.state = State::failed, .outcome = "left alone: " + proof.failure, .notes = notes});
    }
    const BoxedEntry& boxed = boxed_.emplace_back(proof.boxed);
    edits.change(entry, [&](ClientFile& file) {
      record_.wrap(file, entry, boxed.entry, boxed.server_arg_count);
    });
    // A URL's query may hold a key that does not look like one.
    std::string server = boxed.entry.args[1];
    if (profiles::RemoteUrl::is_meant_by(server)) server = server.substr(0, server.find('?'));
    add_to_report(entry, {.outcome = "in a box, as " + server,
                          .tool_count = proof.tool_count,
                          .reach = boxed.reach,
                          .keys = describe_keys(boxed.start.run.options, boxed.implied_bindings),
                          .notes = boxed.notes,
                          .is_disabled = disabled});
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
    add_to_report(entry, {.state = State::restored,
                          .outcome = dropped.empty()
                                         ? "restored"
                                         : "restored, without the box's options that you added: " +
                                               shell_line(dropped)});
  });
}

// An entry for which `change` throws a UsageError is left alone.
void FileRewrite::change_each(const std::function<void(const ClientEntry&, EntryEdits&)>& change) {
  EntryEdits edits(before_);
  for (const ClientEntry& entry : ClientEntry::all_in(before_)) {
    try {
      change(entry, edits);
    } catch (const UsageError& reason) {
      add_to_report(entry, {.state = State::left_alone,
                            .outcome = std::string("left alone: ") + reason.what(),
                            .notes = {reason.what()}});
    }
  }
  after_ = ClientFile(edits.text(), before_.path());
}

void FileRewrite::add_to_report(const ClientEntry& entry, EntryReport report) {
  Masker masker;
  add_secrets_of(entry, masker);
  const auto masked = [&](const std::string& text) { return without_credentials(masker, text); };
  report.name = entry.name;
  report.outcome = masked(report.outcome);
  report.reach = strings_of(report.reach, masked);
  report.notes = strings_of(report.notes, masked);
  report_.push_back(std::move(report));
}

bool FileRewrite::names_this_machine() const {
  Strings paths{lasting_path_of(own_executable()), state_folder(), tidy(home_folder()) + "/"};
  if (const Path project = config::project_folder_of(before_.path()); !project.empty())
    paths.push_back(project.parent_path().string() + "/");
  return std::ranges::any_of(paths, [&](const std::string& path) {
    return contains(after_.text(), path) && !contains(before_.text(), path);
  });
}

std::string FileRewrite::diff() const {
  Masker masker;
  Strings spared;
  for (const ClientFile* file : {&before_, &after_}) {
    for (const ClientEntry& entry : ClientEntry::all_in(*file)) {
      for (const std::string& binding : bindings_of(entry)) spared.push_back('"' + binding + '"');
      add_secrets_of(entry, masker);
      add_remote_secrets_of(entry, *file->find(entry.key_path), masker);
    }
  }
  return without_credentials(masker, line_diff(before_.text(), after_.text(), 2), spared);
}

// The record covers every boxed entry at each moment, so that undo works after a crash.
Path FileRewrite::write() const {
  Path backup = keep_backup(real_path_, before_.text());
  for (const BoxedEntry& boxed : boxed_) {
    make_missing_folders(boxed);
    // A path is found from the entry's own folder, and has no registry.
    const std::string& server = boxed.start.run.operands[0];
    if (!contains(server, "://.")) sandbox::remember_source_of(server);
  }
  if (!undoes_) record_.save();
  if (follow_links(before_.path()).end != real_path_ ||
      !replace_if_unchanged(real_path_, before_.text(), after_.text(), backup))
    throw Failure(before_.path().string() +
                  " has just changed, so it is left as it is; run this again");
  if (undoes_) record_.save();
  return backup;
}

}  // namespace box::clients
