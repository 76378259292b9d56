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
  struct Outlets {
    std::function<void(const Record&)> on_record;   // Each is tested alone.
    std::function<void(std::vector<Row>)> on_rows;  // A call and its result are tested together.
    Summary* summary = nullptr;
    std::function<void(const std::string&)> warn;
  };

  Query(Filter filter, Timeline::Style style, Outlets outlets)
      : filter_(std::move(filter)), timeline_(style), outlets_(std::move(outlets)) {}

  // Hands on the rows that need wait no longer; see Timeline::take().
  void flush(std::string_view patience_end);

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

}  // namespace box::audit
