#include "clients/wrap/wrap_record.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/json/object.hpp"
#include "base/json/scanner.hpp"
#include "base/os/paths.hpp"
#include "base/text/digest.hpp"
#include "base/text/time.hpp"

namespace box::clients {
namespace {

Strings servers_own(const Strings& boxed) {
  const auto dashes = std::find(boxed.begin(), boxed.end(), "--");
  return {dashes == boxed.end() ? dashes : dashes + 1, boxed.end()};
}

}  // namespace

WrapRecord::WrapRecord(const Path& client_file)
    : client_file_(client_file),
      path_(state_folder() / "wrapped" /
            (sha256_hex(client_file.native()).substr(0, 32) + ".json")) {
  const auto text = read_file(path_);
  const json::View stored = text ? json::parse(*text) : json::View();
  if (text && stored["v"].count() != 1U)
    throw Failure(fmt::format(
        "{} can't be read; delete it, and take earlier entries from the backups beside its folder",
        path_.string()));
  for (const json::Item& item : stored["entries"].items()) {
    const json::View fields = item.value;
    Change& change = changes_[fields["place"].texts()];
    change = {fields["command"].text(), fields["args"].text(), fields["words"].texts(),
              fields["boxed_args"].text(), fields["boxed_words"].texts()};
    for (const auto& [name, value] : fields["added"].items())
      change.added[name.text()] = value.text();
    change.added_env = fields["added_env"].is_true();
    change.own_count = fields["own_count"].count().value_or(0);
  }
}

void WrapRecord::save() const {
  Strings entries;
  for (const auto& [place, change] : changes_) {
    json::Object added;
    for (const auto& [name, value] : change.added)
      added.add(name, json::View(serialize_string(value)));
    json::Object fields;
    fields.texts("place", place)
        .text("command", change.command)
        .text("args", change.args)
        .texts("words", change.words);
    fields.text("boxed_args", change.boxed_args).texts("boxed_words", change.boxed_words);
    entries.push_back(fields.object("added", added)
                          .flag("added_env", change.added_env)
                          .number("own_count", change.own_count)
                          .str());
  }
  make_private_folder(path_.parent_path());
  rewrite_file(path_, json::Object()
                              .number("v", 1)
                              .text("file", client_file_.native())
                              .raw("entries", json::array(entries))
                              .str() +
                          "\n");
}

void WrapRecord::wrap(ClientFile& file, const ClientEntry& entry, const ClientEntry& boxed,
                      size_t own_count) {
  const Strings& place = entry.place;
  Change change{file.spelling(place, entry.command_key), file.spelling(place, "args"), entry.args};
  change.added_env = entry.env.empty() && file.spelling(place, "env").empty() && !boxed.env.empty();
  ClientFile changed = file;
  changed.set(place, entry.command_key, serialize_string(boxed.command));
  changed.set_words(place, "args", boxed.args, entry.command_key);
  for (const auto& [name, value] : boxed.env) {
    if (entry.env.contains(name)) continue;
    changed.add_variable(place, name, value, "args");
    change.added[name] = value;
  }
  change.boxed_args = changed.spelling(place, "args");
  change.boxed_words = boxed.args;
  change.own_count = own_count;
  file = std::move(changed);
  changes_[place] = std::move(change);
}

Strings WrapRecord::unwrap(ClientFile& file, const ClientEntry& entry) {
  const Strings& place = entry.place;
  const Change& change = changes_.at(place);
  const Strings before = servers_own(change.boxed_words);
  const Strings now = servers_own(entry.args);
  const bool same_server = entry.args.size() >= 2 && change.boxed_words.size() >= 2 &&
                           entry.args[1] == change.boxed_words[1];
  // With no list, its arguments stood in the command itself.
  if (!same_server || (now != before && change.words.empty()))
    throw UsageError(
        "it starts another server than when it was wrapped; the backup has the old entry");
  ClientFile changed = file;
  changed.set(place, entry.command_key, change.command);
  Strings words = change.words;
  if (now != before) {
    const size_t own_count = std::min({change.own_count, words.size(), before.size()});
    const Strings ours(before.begin() + static_cast<ptrdiff_t>(own_count), before.end());
    words.resize(words.size() - own_count);
    std::copy_if(now.begin(), now.end(), std::back_inserter(words),
                 [&](const std::string& word) { return !has(ours, word); });
  }
  // A secret that was moved into `env` and changed there must not be overridden by the old one.
  for (const auto& [name, value] : change.added) {
    if (!entry.env.contains(name) || entry.env.at(name) == value) continue;
    for (std::string& word : words) {
      if (word.ends_with(name + "=" + value)) word.resize(word.size() - value.size() - 1);
    }
  }
  if (change.words.empty() ||
      (words == change.words && changed.spelling(place, "args") == change.boxed_args)) {
    changed.set(place, "args", change.args);
  } else {
    changed.set_words(place, "args", words, entry.command_key);
  }
  Strings dropped;
  std::copy_if(entry.args.begin(), std::find(entry.args.begin(), entry.args.end(), "--"),
               std::back_inserter(dropped),
               [&](const std::string& word) { return !has(change.boxed_words, word); });
  Strings env = place;
  env.emplace_back("env");
  for (const auto& [name, value] : change.added) {
    const auto found = entry.env.find(name);
    if (found != entry.env.end() && found->second == value) changed.set(env, name, "");
  }
  if (change.added_env && !changed.has_members(env)) changed.set(place, "env", "");
  file = std::move(changed);
  changes_.erase(place);
  return dropped;
}

Fd lock_wrap_records() {
  const Path folder = state_folder() / "wrapped";
  make_private_folder(folder);
  Fd lock = open_file(folder, O_RDONLY);
  if (::flock(lock.get(), LOCK_EX) != 0) fail_with_errno("lock " + folder.string());
  return lock;
}

Path keep_backup(const Path& client_file, std::string_view text) {
  const std::string time = replace_all(format_timestamp(wall_time()), ":", "");
  Path backup = state_folder() / "backups" / (time + "-" + client_file.filename().string());
  make_private_folder(backup.parent_path());
  rewrite_file(backup, text);
  return backup;
}

}  // namespace box::clients
