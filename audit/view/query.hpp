#pragma once

#include <functional>
#include <string>

#include "audit/read/filter.hpp"
#include "audit/read/reader.hpp"
#include "audit/read/summary.hpp"
#include "audit/view/timeline.hpp"

namespace box::audit {

// Passes what a reader finds through a filter, to whichever outlets are set.
class Query final : public Reader::Listener {
 public:
  using Warn = std::function<void(const std::string&)>;
  using OnRows = std::function<void(std::vector<Row>)>;

  struct Outlets {
    std::function<void(const Record&)> on_record;  // Each record must pass by itself.
    OnRows on_rows;                                // A call and its result are tested together.
    Summary* summary = nullptr;
    Warn warn;
  };

  Query(Filter filter, Timeline::Style style, Outlets outlets)
      : filter_(std::move(filter)), timeline_(style), outlets_(std::move(outlets)) {}

  // Gives `on_rows` those rows of Timeline::take() that pass the filter.
  void flush(std::string_view cutoff);

 private:
  bool wants(const LogFile& log) override;
  void record(const Record& record) override;
  void unfinished(const std::string& sandbox, const std::string& time) override;
  void warn(const std::string& text) override { outlets_.warn(text); }

  Filter filter_;
  Timeline timeline_;
  Outlets outlets_;
  size_t records_ = 0;
};

// Reads the logs whole, and returns the totals of what passes the filter. If `on_rows` is set, it
// gets the rows too, each with its records.
std::vector<Summary::Table> summarize(const Strings& paths, Filter filter,
                                      Summary::Grouping grouping, Query::Warn warn,
                                      Query::OnRows on_rows = nullptr);

}  // namespace box::audit
