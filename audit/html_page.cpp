#include "audit/html_page.hpp"

#include <fmt/format.h>

#include <array>

#include "base/digest.hpp"
#include "base/embedded.hpp"
#include "base/json_object.hpp"
#include "base/terminal.hpp"

namespace box {

std::span<const EmbeddedFile> page_files();

namespace audit {
namespace {

std::string_view page_file(std::string_view name) {
  for (const EmbeddedFile& file : page_files()) {
    if (file.path == name) return file.bytes;
  }
  return {};
}

std::string content_hash(std::string_view text) {
  return "'sha256-" + sha256_base64(text) + "'";
}

Words printables(Words texts) {
  for (std::string& text : texts) text = printable(text);
  return texts;
}

}  // namespace

void HtmlPage::add(const Row& row) {
  constexpr std::array kTones{"plain", "quiet", "failed", "denied"};
  json::Object fields;
  fields.texts("cells",
               printables({row.time, row.sandbox, row.what, row.detail, row.outcome, row.remark}));
  fields.text("tone", kTones[static_cast<size_t>(row.tone)])
      .texts("records", printables(row.records));
  if (row.nested) fields.flag("nested", true);
  rows_.append(rows_.empty() ? "" : ",\n").append(fields.str());
}

std::string HtmlPage::finish(const std::vector<Summary::Table>& tables) const {
  Words described;
  for (const Summary::Table& table : tables) {
    Words rows;
    for (const Words& row : table.rows)
      rows.push_back(json::Object().texts("cells", printables(row)).str());
    described.push_back(json::Object()
                            .text("title", table.title)
                            .texts("columns", table.columns)
                            .raw("rows", json::array(rows))
                            .str());
  }
  const std::string data =
      fmt::format(R"({{"tables":{},"rows":[{}]}})", json::array(described), rows_);
  const std::string_view style = page_file("page.css");
  const std::string_view script = page_file("page.js");
  // With no "<" in it, the data can't end its element.
  return fmt::format(fmt::runtime(page_file("page.html")), fmt::arg("style", style),
                     fmt::arg("style_hash", content_hash(style)), fmt::arg("script", script),
                     fmt::arg("script_hash", content_hash(script)),
                     fmt::arg("data", replace_all(data, "<", "\\u003c")));
}

}  // namespace audit
}  // namespace box
