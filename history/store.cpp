#include "history/store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/text/digest.hpp"
#include "base/text/units.hpp"
#include "history/schema.hpp"

namespace box::history {
namespace {

constexpr Milliseconds kSetUpPatience{10'000};

const Path& in_private_folder(const Path& file) {
  make_private_folder(file.parent_path());
  return file;
}

std::string text_of(const Calls& calls) {
  return join(strings_of(calls, [](uint64_t seq) { return std::to_string(seq); }), ",");
}

Calls calls_in(const std::string& text) {
  Calls calls;
  for (const std::string& seq : split(text, ',')) calls.push_back(parse_count(seq).value_or(0));
  return calls;
}

Version version_at(const Database::Rows& row, int column) {
  return {static_cast<uint32_t>(row.number(column)), row.number(column + 1), row.text(column + 2)};
}

}  // namespace

Path Store::folder() {
  return state_folder() / "history";
}

Path Store::file_for(const Path& workspace) {
  return folder() / (sha256_hex(workspace.native()).substr(0, 32) + ".sqlite");
}

std::vector<Path> Store::all_files() {
  std::vector<Path> files;
  std::error_code none_yet;
  for (const auto& entry : std::filesystem::directory_iterator(folder(), none_yet)) {
    if (entry.path().extension() == ".sqlite") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

Store::Store(const Path& file, const std::function<bool()>& gives_up)
    : database_(in_private_folder(file), gives_up) {
  // SQLite does not wait for another process that is switching the same new file to its log.
  const Fd turn = lock_folder(file.parent_path(), kSetUpPatience);
  // With a write-ahead log, a commit survives a kill without waiting for the disk.
  database_.execute(
      "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY;"
      "PRAGMA journal_size_limit = 4194304");
  const uint64_t version = database_.number("PRAGMA user_version");
  if (version > kFormatVersion)
    throw Failure(fmt::format("{} is from a newer mcp-box; use that one", file.string()));
  if (version != 0) return;
  database_.execute("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL");
  Database::Transaction writing(database_);
  database_.execute(kSchema);
  writing.commit();
}

Path Store::workspace() {
  auto row = database_.query("SELECT path FROM workspace");
  return row.next() ? row.text(0) : "";
}

std::vector<Run> Store::runs() {
  std::vector<Run> all;
  for (auto row =
           database_.query("SELECT id, time, max_file, is_undo, is_open, open_calls,"
                           " EXISTS (SELECT 1 FROM steps WHERE run = runs.id AND length(calls) > 0)"
                           " FROM runs ORDER BY time DESC, rowid DESC");
       row.next();) {
    all.push_back({row.text(0), row.text(1), row.number(2), row.number(3) != 0, row.number(4) != 0,
                   calls_in(row.text(5)), row.number(6) != 0});
  }
  return all;
}

std::optional<Run> Store::run(const std::string& id) {
  const std::vector<Run> all = runs();
  const auto found = std::ranges::find(all, id, &Run::id);
  return found != all.end() ? std::optional(*found) : std::nullopt;
}

void Store::add_run(const Path& workspace, const Run& run) {
  database_.run("INSERT OR IGNORE INTO workspace VALUES (?)", workspace.native());
  database_.run("INSERT INTO runs VALUES (?, ?, ?, ?, 1, x'')", run.id,
                format_timestamp(wall_time()), run.max_file, run.is_undo);
}

void Store::set_open(const std::string& run, bool is_open, const Calls& calls) {
  database_.run("UPDATE runs SET is_open = ?, open_calls = ? WHERE id = ?", is_open, text_of(calls),
                run);
}

std::vector<Step> Store::steps(const std::string& run) {
  std::vector<Step> all;
  uint64_t last = 0;
  for (auto row = database_.query(
           "SELECT step, calls, is_late, path, old_mode, old_size, old_content, new_mode, new_size,"
           " new_content, is_moved_in FROM steps JOIN changes ON step = id WHERE run = ? ORDER BY "
           "step, path",
           run);
       row.next(); last = row.number(0)) {
    if (row.number(0) != last) all.push_back({calls_in(row.text(1)), row.number(2) != 0});
    all.back().changes.push_back(
        {row.text(3), version_at(row, 4), version_at(row, 7), row.number(10) != 0});
  }
  return all;
}

uint64_t Store::add_step(const std::string& run, const Calls& calls, bool is_late) {
  if (!calls.empty() && !is_late)
    database_.run("UPDATE runs SET time = ? WHERE id = ?", format_timestamp(wall_time()), run);
  database_.run("INSERT INTO steps VALUES (NULL, ?, ?, ?)", run, text_of(calls), is_late);
  return database_.number("SELECT last_insert_rowid()");
}

void Store::add_change(uint64_t step, const Change& change) {
  const auto& [path, before, after, is_moved_in] = change;
  database_.run("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", step, path, before.mode,
                before.size, before.content, after.mode, after.size, after.content, is_moved_in);
}

void Store::note_written_by_call(const std::string& path, const Version& version) {
  database_.run("INSERT OR IGNORE INTO ignore_files_of_calls VALUES (?, ?)", path, version.content);
}

bool Store::was_written_by_call(const std::string& path, const Version& version) {
  return database_.number("SELECT 1 FROM ignore_files_of_calls WHERE path = ? AND content = ?",
                          path, version.content) != 0;
}

bool Store::has_bytes(const Version& version) {
  return database_.number("SELECT 1 FROM contents WHERE content = ?", version.content) != 0;
}

void Store::add_bytes(const Version& version, std::string_view bytes) {
  database_.run("INSERT OR IGNORE INTO contents VALUES (?, ?)", version.content, bytes);
}

std::string Store::bytes_of(const Version& version) {
  if (version.content.empty()) return "";
  auto row = database_.query("SELECT bytes FROM contents WHERE content = ?", version.content);
  std::string bytes = row.next() ? row.text(0) : "";
  if (sha256_hex(bytes) != version.content)
    throw Failure(
        fmt::format("a file's copy in {} is missing or damaged", database_.file().string()));
  return bytes;
}

void Store::read_files(const std::string& run, const TakeFile& take) {
  for (auto row =
           database_.query("SELECT path, mode, size, content, owner, inode, modified, changed"
                           " FROM files WHERE run = ? ORDER BY path",
                           run);
       row.next();) {
    const Version version = version_at(row, 1);
    // A file whose bytes were not kept is read again, as the limits may be higher now.
    const auto changed = static_cast<int64_t>(version.is_kept() ? row.number(7) : 0);
    take(row.text(0), version,
         {version.mode, static_cast<uint32_t>(row.number(4)), version.size, row.number(5),
          static_cast<int64_t>(row.number(6)), changed});
  }
}

void Store::set_file(const std::string& run, const std::string& path, const Version& version,
                     const FileStamp& stamp) {
  if (!version.exists())
    return database_.run("DELETE FROM files WHERE run = ? AND path = ?", run, path);
  database_.run("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", run, path, version.mode,
                version.size, version.content, stamp.owner, stamp.inode, stamp.modified,
                stamp.changed);
}

bool Store::has_files(const std::string& run) {
  return database_.number("SELECT 1 FROM files WHERE run = ?", run) != 0;
}

// What the other run's calls added is left out, so that this run's rules can ignore it.
void Store::inherit_files(const std::string& run, const IsLive& is_live) {
  bool has_inherited = false;
  for (const Run& other : runs()) {
    if (other.id == run || !has_files(other.id)) continue;
    if (!std::exchange(has_inherited, true)) {
      database_.run(
          "INSERT INTO files SELECT ?1, path, mode, size, content, owner, inode, modified, changed"
          " FROM files WHERE run = ?2 AND path NOT IN (SELECT path FROM steps JOIN changes"
          " ON step = id WHERE run = ?2 AND old_mode = 0 AND length(calls) > 0)",
          run, other.id);
    }
    if (other.is_open || is_live(other.id)) continue;
    database_.run("DELETE FROM files WHERE run = ?", other.id);
    database_.run("DELETE FROM scope WHERE run = ?", other.id);
    database_.run("DELETE FROM runs WHERE id = ? AND id NOT IN (SELECT run FROM steps)", other.id);
  }
}

Scope Store::scope_of(const std::string& run) {
  Scope scope;
  Hidden hidden;
  for (auto row =
           database_.query("SELECT kind, path, text, is_by_call FROM scope WHERE run = ?", run);
       row.next();) {
    if (row.text(0) == "ignore") {
      scope.add({row.text(1), row.text(2), row.number(3) != 0});
    } else {
      (row.text(0) == "path" ? hidden.paths : hidden.patterns).insert(row.text(1));
    }
  }
  scope.hide(hidden);
  return scope;
}

void Store::add_to_scope(const std::string& run, const Hidden& hidden) {
  for (const std::string& path : hidden.paths)
    database_.run("REPLACE INTO scope VALUES (?, 'path', ?, NULL, 0)", run, path);
  for (const std::string& pattern : hidden.patterns)
    database_.run("REPLACE INTO scope VALUES (?, 'pattern', ?, NULL, 0)", run, pattern);
}

void Store::add_to_scope(const std::string& run, const IgnoreFile& file) {
  database_.run("REPLACE INTO scope VALUES (?, 'ignore', ?, ?, ?)", run, file.folder, file.text,
                file.is_by_call);
}

std::vector<LeftOut> Store::left_out(const std::string& run) {
  std::vector<LeftOut> all;
  for (auto row = database_.query(
           "SELECT path, reason FROM left_out WHERE run = ? ORDER BY rowid DESC", run);
       row.next();)
    all.push_back({row.text(0), row.text(1)});
  return all;
}

void Store::add_left_out(const std::string& run, const std::string& path, std::string_view reason) {
  database_.run("INSERT OR IGNORE INTO left_out VALUES (?, ?, ?)", run, path, reason);
}

uint64_t Store::used_bytes() {
  return (database_.number("PRAGMA page_count") - database_.number("PRAGMA freelist_count")) *
         database_.number("PRAGMA page_size");
}

uint64_t Store::bytes_of_live_runs(const IsLive& is_live) {
  std::set<std::string> seen;
  uint64_t bytes = 0;
  for (const Run& run : runs()) {
    if (!is_live(run.id)) continue;
    for (auto row = database_.query(
             "SELECT content, size FROM files WHERE run = ?1 UNION SELECT old_content, old_size"
             " FROM steps JOIN changes ON step = id WHERE run = ?1",
             run.id);
         row.next();) {
      const Version version{.size = row.number(1), .content = row.text(0)};
      if (version.is_kept() && seen.insert(version.content).second) bytes += version.size;
    }
  }
  return bytes;
}

void Store::remove_run(const std::string& id) {
  database_.run("DELETE FROM runs WHERE id = ?", id);
}

void Store::remove_unused_bytes() {
  database_.run(
      "DELETE FROM contents WHERE content IN (SELECT content FROM contents EXCEPT SELECT content"
      " FROM files EXCEPT SELECT old_content FROM changes EXCEPT SELECT new_content FROM changes)");
}

Strings Store::trim_to(uint64_t bytes, const IsLive& is_live) {
  remove_unused_bytes();
  Strings removed;
  std::vector<Run> ended = runs();
  std::erase_if(ended, [&](const Run& run) { return is_live(run.id); });
  while (!ended.empty() && used_bytes() > bytes) {
    // Each search for unused bytes reads every table, so a long history goes in larger parts.
    for (size_t count = ended.size() / 20 + 1; count > 0; --count, ended.pop_back())
      remove_run(removed.emplace_back(ended.back().id));
    remove_unused_bytes();
  }
  return removed;
}

void Store::shrink() {
  database_.execute("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)");
}

void Store::remove_file() {
  const Fd turn = lock_folder(folder(), kSetUpPatience);
  std::error_code gone;
  for (const char* ending : {"-wal", "-shm", ""})
    std::filesystem::remove(database_.file().string() + ending, gone);
}

}  // namespace box::history
