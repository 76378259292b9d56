#include "audit/view/html_page.hpp"

#include <fmt/format.h>

#include <array>
#include <string>
#include <utility>

#include "base/embedded.hpp"
#include "base/json/object.hpp"
#include "base/text/digest.hpp"
#include "base/text/terminal.hpp"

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

Strings printables(Strings texts) {
  for (std::string& text : texts) text = printable(text);
  return texts;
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
  json::Object fields;
  fields.texts("cells",
               printables({row.time, row.sandbox, row.what, row.detail, row.outcome, row.remark}));
  fields.text("tone", kTones[static_cast<size_t>(row.tone)])
      .texts("records", printables(row.records));
  if (row.nested) fields.flag("nested", true);
  write_data((std::exchange(has_rows_, true) ? ",\n" : "") + fields.str());
}

void HtmlPage::finish(const std::vector<Summary::Table>& tables) {
  Strings described;
  for (const Summary::Table& table : tables) {
    Strings rows;
    for (const Strings& row : table.rows)
      rows.push_back(json::Object().texts("cells", printables(row)).str());
    described.push_back(json::Object()
                            .text("title", table.title)
                            .texts("columns", table.columns)
                            .raw("rows", json::array(rows))
                            .str());
  }
  write_data(fmt::format(R"(],"tables":{}}})", json::array(described)));
  write_(page_frame().second);
}

}  // namespace audit
}  // namespace box
