// The summary, and the page that holds it.

#include <fcntl.h>
#include <fmt/format.h>

#include <cstdio>

#include "audit/view/html_page.hpp"
#include "audit/view/query.hpp"
#include "base/error.hpp"
#include "base/json/object.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/text/digest.hpp"
#include "base/text/terminal.hpp"
#include "cli/commands/logs.hpp"
#include "cli/pager.hpp"

namespace box::cli {
namespace {

using Table = audit::Summary::Table;

std::vector<Table> read_all(const LogChoice& logs, const config::Options& options,
                            std::function<void(std::vector<audit::Row>)> on_rows) {
  audit::Summary summary;
  audit::Query query(filter_from(options), {.keeps_records = true},
                     {.on_rows = std::move(on_rows), .summary = &summary, .warn = say});
  audit::Reader reader(query);
  for (const std::string& path : logs.paths) reader.add(path);
  reader.read();
  query.flush(audit::Timeline::kWaitForNone);
  return summary.tables();
}

std::string as_json(const Table& table) {
  std::string lines;
  for (const Strings& row : table.rows) {
    json::Object line;
    line.text("kind", table.kind);
    for (size_t at = 0; at < row.size(); ++at) {
      at < table.text_columns ? line.text(table.columns[at], row[at])
                              : line.raw(table.columns[at], row[at].empty() ? "null" : row[at]);
    }
    lines += line.str() + "\n";
  }
  return lines;
}

std::string as_text(Table table) {
  if (table.rows.empty()) return "";
  for (std::string& column : table.columns) column = replace_all(column, "_", " ");
  table.rows.insert(table.rows.begin(), table.columns);
  for (Strings& row : table.rows) row.insert(row.begin(), "");
  return fmt::format("{}\n{}\n", table.title, format_table(table.rows));
}

}  // namespace

int show_summary(const LogChoice& logs, const config::Options& options) {
  const std::vector<Table> tables = read_all(logs, options, nullptr);
  const Pager pager;
  for (const Table& table : tables) print(options.has("json") ? as_json(table) : as_text(table));
  return 0;
}

int write_html(const LogChoice& logs, const config::Options& options) {
  const Path file = follow_links(user_path(options.one("html").value_or(""), "--html")).end;
  if (file.extension() == ".jsonl" ||
      (std::filesystem::exists(file) && !std::filesystem::is_regular_file(file))) {
    throw UsageError(
        fmt::format("--html: the page would replace {}; name a new file", file.string()));
  }
  // The page is written as the logs are read, and replaces the file only once it is whole.
  const FolderRemover draft(file.string() + "." + random_hex(4) + ".tmp");
  const Fd output = open_file(draft.path(), O_WRONLY | O_CREAT | O_EXCL);
  audit::HtmlPage page([&](std::string_view piece) {
    if (!write_all(output.get(), piece)) fail_with_errno("write " + file.string());
  });
  const auto add = [&](const std::vector<audit::Row>& rows) {
    for (const audit::Row& row : rows) page.add(row);
  };
  page.finish(read_all(logs, options, add));
  if (std::rename(draft.path().c_str(), file.c_str()) != 0)
    fail_with_errno("write " + file.string());
  say("wrote " + file.string());
  return 0;
}

}  // namespace box::cli
