#include "clients/wrap/wrap_record.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json/tree.hpp"
#include "base/os/paths.hpp"
#include "base/text/digest.hpp"
#include "clients/wrap/host_variables.hpp"

namespace box::clients {
namespace {

Strings server_args_in(const Strings& boxed) {
  const auto dashes = std::find(boxed.begin(), boxed.end(), "--");
  return {dashes == boxed.end() ? dashes : dashes + 1, boxed.end()};
}

// Puts the entry's present `value` of a variable into the restored arguments. wrap() had moved it
// out of them as `old`, and a secret that was changed since must not give way to that.
void put_back(Strings& words, const std::string& name, const std::string& old,
              const std::string& value, bool was_argument) {
  for (size_t at = 0; at < words.size(); ++at) {
    std::string& word = words[at];
    const bool is_of_docker =
        word.starts_with('-') || (at > 0 && has({"-e", "--env"}, words[at - 1]));
    if (old != value && was_argument && !old.empty()) {
      word = replace_all(word, old, value);
    } else if (old != value && word.ends_with(name + "=" + old)) {
      word = word.substr(0, word.size() - old.size() - 1) + (is_of_docker ? "" : "=" + value);
    }
    word = replace_all(word, "{secret:" + name + "}", value);
  }
}

Strings env_path_of(const ClientEntry& entry) {
  Strings path = entry.key_path;
  path.push_back(entry.env_key);
  return path;
}

// The lines of a TOML table are not one piece of text, so for that this returns "".
std::string written_env(const ClientFile& file, const ClientEntry& entry) {
  const Value* env = file.find(env_path_of(entry));
  return env == nullptr || env->is_table ? "" : file.serialized(entry.key_path, entry.env_key);
}

std::vector<ReplacedMember> replaced_members_in(json::Tree& fields) {
  std::vector<ReplacedMember> members;
  for (auto& member : fields["replaced"])
    members.push_back({member["key"], member["value"], member["after"]});
  return members;
}

}  // namespace

WrapRecord::WrapRecord(const Path& client_file)
    : client_file_(client_file),
      path_(state_folder() / "wrapped" /
            (sha256_hex(client_file.native()).substr(0, 32) + ".json")) {
  const auto text = read_file(path_);
  if (!text) return;
  const auto damaged = [&] {
    return Failure(fmt::format(
        "{} can't be read; delete it, and take earlier entries from the backups beside its folder",
        path_.string()));
  };
  try {
    json::Tree stored = json::parse_tree(*text);
    if (stored["v"] != 1) throw damaged();
    for (auto& fields : stored["entries"]) {
      changes_[fields["place"].get<Strings>()] = {fields["command"],
                                                  fields["args"],
                                                  fields["words"],
                                                  fields["boxed_args"],
                                                  fields["boxed_words"],
                                                  fields["added"],
                                                  fields["added_env"],
                                                  fields.value("own_count", 0U),
                                                  fields.value("one_line", false),
                                                  fields.value("removed", Variables()),
                                                  fields.value("env", ""),
                                                  fields.value("boxed_env", ""),
                                                  replaced_members_in(fields)};
    }
  } catch (const json::Tree::exception&) {
    throw damaged();
  }
}

void WrapRecord::save() const {
  json::OrderedTree stored{
      {"v", 1}, {"file", client_file_.native()}, {"entries", json::OrderedTree::array()}};
  for (const auto& [key_path, change] : changes_) {
    stored["entries"].push_back({{"place", key_path},
                                 {"command", change.command},
                                 {"args", change.args},
                                 {"words", change.words},
                                 {"boxed_args", change.boxed_args},
                                 {"boxed_words", change.boxed_words},
                                 {"added", change.added},
                                 {"added_env", change.added_env},
                                 {"own_count", change.server_arg_count},
                                 {"one_line", change.was_one_line},
                                 {"removed", change.removed},
                                 {"env", change.env},
                                 {"boxed_env", change.boxed_env}});
    for (const ReplacedMember& member : change.replaced) {
      stored["entries"].back()["replaced"].push_back(
          {{"key", member.key}, {"value", member.serialized}, {"after", member.after}});
    }
  }
  make_private_folder(path_.parent_path());
  rewrite_file(path_, json::serialize(stored) + "\n");
}

void WrapRecord::wrap(ClientFile& file, const ClientEntry& entry, const ClientEntry& boxed,
                      std::optional<size_t> server_arg_count) {
  const Strings& key_path = entry.key_path;
  std::vector<ReplacedMember> replaced;
  if (entry.remote) {
    const char* no_command = entry.args_key == entry.command_key ? R"([""])" : R"("")";
    replaced = replace_url_with_command(file, key_path, no_command, boxed.forwarded);
  }
  Change change{file.serialized(key_path, entry.command_key),
                file.serialized(key_path, entry.args_key), entry.args};
  change.replaced = std::move(replaced);
  change.added_env =
      entry.env.empty() && file.serialized(key_path, entry.env_key).empty() && !boxed.env.empty();
  entry.set_command(file, boxed.command);
  entry.set_args(file, boxed.args);
  const std::string old_env = written_env(file, entry);
  for (const auto& [name, value] : entry.env) {
    if (!steers_host(name) || (boxed.env.contains(name) && boxed.env.at(name) == value)) continue;
    file.set(env_path_of(entry), name, "");
    change.removed[name] = value;
  }
  for (const auto& [name, value] : boxed.env) {
    if (entry.env.contains(name) && !change.removed.contains(name)) continue;
    entry.add_variable(file, name, value);
    change.added[name] = value;
  }
  if (!change.removed.empty()) {
    change.env = old_env;
    change.boxed_env = written_env(file, entry);
  }
  change.boxed_args = file.serialized(key_path, entry.args_key);
  change.boxed_words = boxed.args;
  change.server_arg_count = server_arg_count.value_or(0);
  change.was_one_line = !server_arg_count;
  changes_[key_path] = std::move(change);
}

Strings WrapRecord::unwrap(ClientFile& file, const ClientEntry& entry) {
  const Strings& key_path = entry.key_path;
  const Change& change = changes_.at(key_path);
  const Strings before = server_args_in(change.boxed_words);
  const Strings now = server_args_in(entry.args);
  const bool same_server = entry.args.size() >= 2 && change.boxed_words.size() >= 2 &&
                           entry.args[1] == change.boxed_words[1];
  // If the old entry had no `args`, its arguments were in `command`, where edits can't be merged.
  if (!same_server || (now != before && (change.words.empty() || change.was_one_line)))
    throw UsageError(
        "it starts another server than when it was wrapped; the backup has the old entry");
  file.set(key_path, entry.command_key, change.command);
  Strings words = change.words;
  if (now != before) {
    const size_t server_arg_count =
        std::min({change.server_arg_count, words.size(), before.size()});
    const Strings ours(before.begin() + static_cast<ptrdiff_t>(server_arg_count), before.end());
    words.resize(words.size() - server_arg_count);
    std::copy_if(now.begin(), now.end(), std::back_inserter(words),
                 [&](const std::string& word) { return !has(ours, word); });
  }
  const auto was_argument = [&](const std::string& name) {
    return contains(change.boxed_args, "{secret:" + name + "}");
  };
  for (const auto& [name, value] : entry.env) {
    const auto old = change.added.find(name);
    put_back(words, name, old != change.added.end() ? old->second : value, value,
             was_argument(name));
  }
  if (change.words.empty() ||
      (words == change.words && file.serialized(key_path, entry.args_key) == change.boxed_args)) {
    file.set(key_path, entry.args_key, change.args);
  } else {
    entry.set_args(file, words);
  }
  Strings dropped;
  std::copy_if(entry.args.begin(), std::find(entry.args.begin(), entry.args.end(), "--"),
               std::back_inserter(dropped),
               [&](const std::string& word) { return !has(change.boxed_words, word); });
  restore_env(file, entry, change);
  if (!change.replaced.empty()) restore_url(file, entry, change);
  changes_.erase(key_path);
  return dropped;
}

// A secret that was changed since must not give way to the old one.
void WrapRecord::restore_url(ClientFile& file, const ClientEntry& entry, const Change& change) {
  std::vector<ReplacedMember> members = change.replaced;
  for (const auto& [name, old] : change.added) {
    const auto now = entry.env.find(name);
    if (now == entry.env.end() || now->second == old ||
        !contains(change.boxed_args, "{secret:" + name + "}"))
      continue;
    bool was_found = false;
    for (ReplacedMember& member : members) {
      if (old.empty() || !contains(member.serialized, entry.as_written(old))) continue;
      member.serialized =
          replace_all(member.serialized, entry.as_written(old), entry.as_written(now->second));
      was_found = true;
    }
    if (!was_found)
      throw UsageError(fmt::format("its {} has changed; the backup has the old entry", name));
  }
  replace_command_with_url(file, entry.key_path, members);
}

void WrapRecord::restore_env(ClientFile& file, const ClientEntry& entry, const Change& change) {
  if (!change.env.empty() && written_env(file, entry) == change.boxed_env)
    return file.set(entry.key_path, entry.env_key, change.env);
  const Strings env = env_path_of(entry);
  for (const auto& [name, value] : change.added) {
    const auto found = entry.env.find(name);
    if (found != entry.env.end() &&
        (found->second == value || contains(change.boxed_args, "{secret:" + name + "}")))
      file.set(env, name, "");
  }
  for (const auto& [name, value] : change.removed) {
    const Value* left = file.find(env);
    if (left != nullptr && left->find(name) != nullptr) continue;
    // A secret that was changed since must not give way to the old one.
    const auto held = entry.env.find(kHolderPrefix + name);
    entry.add_variable(file, name, held != entry.env.end() ? held->second : value);
  }
  const Value* left = file.find(env);
  if (change.added_env && (left == nullptr || left->children.empty()))
    file.set(entry.key_path, entry.env_key, "");
}

Fd WrapRecord::lock() {
  const Path folder = state_folder() / "wrapped";
  make_private_folder(folder);
  Fd held = open_file(folder, O_RDONLY);
  if (::flock(held.get(), LOCK_EX) != 0) fail_with_errno("lock " + folder.string());
  return held;
}

}  // namespace box::clients
