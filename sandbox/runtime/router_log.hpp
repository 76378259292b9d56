#pragma once

#include <optional>

#include "audit/write/writer.hpp"
#include "sandbox/runtime/stop_request.hpp"

namespace box::sandbox {

// The log of what `serve` refuses before any server has it. Its file is made for the first record.
class RouterLog final : public audit::Sink {
 public:
  RouterLog(Loop& loop, Path project_file, Callback on_stop_request)
      : loop_(loop),
        project_file_(std::move(project_file)),
        on_stop_request_(std::move(on_stop_request)) {}

  uint64_t append(std::string_view event, std::string_view members) override;
  std::optional<std::string> flush() override { return writer_ ? writer_->flush() : std::nullopt; }

  bool exists() const { return writer_.has_value(); }

 private:
  void open();

  Loop& loop_;
  Path project_file_;
  Callback on_stop_request_;
  std::optional<audit::Writer> writer_;
  std::optional<StopListener> stop_listener_;
};

}  // namespace box::sandbox
