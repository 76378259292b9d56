#include "audit/view/html_page.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/json/tree.hpp"
#include "base/text/digest.hpp"
#include "base/text/terminal.hpp"

namespace box {
std::span<const EmbeddedFile> page_files();
}

namespace box::audit {
namespace {

std::string_view page_file(std::string_view name) {
  return std::ranges::find(page_files(), name, &EmbeddedFile::path)->bytes;
}

std::string content_hash(std::string_view text) {
  return "'sha256-" + sha256_base64(text) + "'";
}

Strings printables(const Strings& texts) {
  return strings_of(texts, printable);
}

// Returns the page's text before its data, and after it.
std::pair<std::string, std::string> page_frame() {
  constexpr std::string_view kDataField = "{data}";
  const std::string_view style = page_file("page.css");
  const std::string_view script = page_file("page.js");
  const auto fill = [&](std::string_view part) {
    return fmt::format(fmt::runtime(part), fmt::arg("style", style),
                       fmt::arg("style_hash", content_hash(style)), fmt::arg("script", script),
                       fmt::arg("script_hash", content_hash(script)));
  };
  const std::string_view page = page_file("page.html");
  const size_t at = page.find(kDataField);
  return {fill(page.substr(0, at)), fill(page.substr(at + kDataField.size()))};
}

}  // namespace

HtmlPage::HtmlPage(std::function<void(std::string_view)> write) : write_(std::move(write)) {
  write_(page_frame().first + R"({"rows":[)");
}

// With no "<" in it, the data can't end its element.
void HtmlPage::write_data(std::string_view json) {
  write_(replace_all(json, "<", "\\u003c"));
}

void HtmlPage::add(const Row& row) {
  constexpr std::array kTones{"plain", "quiet", "failed", "denied"};
  json::OrderedTree fields{
      {"cells", printables({row.time, row.sandbox, row.what, row.detail, row.outcome, row.remark})},
      {"tone", kTones[static_cast<size_t>(row.tone)]},
      {"event", printable(row.event)},
      {"records", printables(row.records)}};
  if (!row.result.empty()) fields["result"] = printable_lines(row.result);
  if (row.nested) fields["nested"] = true;
  write_data((std::exchange(has_rows_, true) ? ",\n" : "") + json::serialize(fields));
}

void HtmlPage::finish(const std::vector<Summary::Table>& tables) {
  auto described = json::OrderedTree::array();
  for (const Summary::Table& table : tables) {
    auto rows = json::OrderedTree::array();
    for (const Strings& row : table.rows) rows.push_back({{"cells", printables(row)}});
    described.push_back({{"kind", table.kind},
                         {"title", table.title},
                         {"columns", table.columns},
                         {"texts", table.text_columns},
                         {"rows", rows}});
  }
  write_data(fmt::format(R"(],"tables":{}}})", json::serialize(described)));
  write_(page_frame().second);
}

void save_html_page(const Path& file, const Strings& paths, Filter filter,
                    Summary::Grouping grouping, Query::Warn warn) {
  if (file.extension() == ".jsonl" ||
      (std::filesystem::exists(file) && !std::filesystem::is_regular_file(file)))
    throw UsageError("--html: the page would replace " + file.string() + "; name a new file");
  const FolderRemover draft(file.string() + "." + random_hex(4) + ".tmp");
  const Fd output = open_file(draft.path(), O_WRONLY | O_CREAT | O_EXCL);
  HtmlPage page([&](std::string_view piece) {
    if (!write_all(output.get(), piece)) fail_with_errno("write " + file.string());
  });
  const auto add = [&](const std::vector<Row>& rows) {
    for (const Row& row : rows) page.add(row);
  };
  page.finish(summarize(paths, std::move(filter), grouping, std::move(warn), add));
  if (std::rename(draft.path().c_str(), file.c_str()) != 0)
    fail_with_errno("write " + file.string());
}

}  // namespace box::audit
