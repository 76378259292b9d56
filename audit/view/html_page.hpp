#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "audit/view/query.hpp"
#include "base/os/files.hpp"

namespace box::audit {

// Writes one self-contained page. What was logged is only ever data in it, which the page's script
// shows as text.
class HtmlPage {
 public:
  // The page goes to `write` piece by piece, so that its size costs no memory.
  explicit HtmlPage(std::function<void(std::string_view)> write);

  void add(const Row& row);
  void finish(const std::vector<Summary::Table>& tables);

 private:
  void write_data(std::string_view json);

  std::function<void(std::string_view)> write_;
  bool has_rows_ = false;
};

// Writes the page for these logs, and replaces `file` only once the page is whole. Throws a
// UsageError if the file is a log, or is not a regular file.
void save_html_page(const Path& file, const Strings& paths, Filter filter,
                    Summary::Grouping grouping, Query::Warn warn);

}  // namespace box::audit
